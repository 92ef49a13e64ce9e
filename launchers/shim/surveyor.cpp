#include "launchers/node/survey.hpp"
#include "launchers/shim/modes.hpp"

namespace launchmatrix {

int run_survey(const RankOptions& options, bool gpus) {
  const auto environment = current_environment();
  Node node = survey_this_node(options.worker, environment, gpus);
  // The harness knows the node by Slurm's name for it, by its index in the host list, or else by its host name.
  const auto index = options.whole_share ? launcher_rank(environment) : std::nullopt;
  node.name = index ? std::to_string(*index) : lookup(environment, "SLURMD_NODENAME").value_or(node.host);
  write_node_file(options.attempt, node);
  return 0;
}

}  // namespace launchmatrix
