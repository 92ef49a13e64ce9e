#pragma once

#include "harness/plan/site.hpp"
#include "launchers/shim/protocol.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// One start of a launcher, with everything but the program resolved.
struct Step {
  Launch launch;
  Command command;
  const Stack* stack = nullptr;
  NodeIndices nodes;  ///< the nodes that the ranks may run on
  Strings wrapper;
  double sustain_s = 0;   ///< for how long the worker repeats its timings
  Secrets known_secrets;  ///< besides those of its environment and words

  const Launcher& launcher() const { return stack->launchers.at(launch.launcher); }
  Nodes surveyed_nodes() const;
  /// The environment that the launcher starts in.
  Environment environment() const;
  /// The secrets to hide in the step's log, record and script when it runs `program`.
  Secrets secrets(Strings program = {}) const;
  /// The launcher's words up to the program.
  Strings launcher_words() const;
  RankOptions rank_options(const fs::path& attempt, const fs::path& mps_folder, double timeout_s) const;
  /// The whole command line that runs `program` in every rank.
  Strings argv(const fs::path& shim, const RankOptions& options, const Strings& program) const;
};

/// A step for the survey or the MPS keepers: one task on each of `nodes`, with all of the job's resources on that node.
/// Throws InputError if no launcher can start it.
Step helper_step(const Allocation& allocation, const Stack& stack, const std::string& launcher, NodeIndices nodes,
                 bool gpus, Launch::Sharing sharing = Launch::Sharing::helper);

/// The GPUs that each of `nodes` has, or zero if they differ.
int even_gpu_count(const Stack& stack, const NodeIndices& nodes);

/// The command line of the worker for `suites`.
Strings worker_command(const Step& step, const Workload& workload, const Strings& suites, double timeout_s);

}  // namespace launchmatrix
