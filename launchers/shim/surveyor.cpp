#include "launchers/node/survey.hpp"
#include "launchers/shim/modes.hpp"

namespace launchmatrix {

int run_survey(const RankOptions& options, bool gpus) {
  const auto environment = current_environment();
  Node node = survey_this_node(options.worker, environment, gpus);
  // The harness knows the node by Slurm's name for it, or by its index in the host list.
  node.name = options.whole_share ? std::to_string(launcher_rank(environment).value_or(-1))
                                  : lookup(environment, "SLURMD_NODENAME").value_or(node.host);
  write_node_file(options.attempt, node);
  return 0;
}

}  // namespace launchmatrix
