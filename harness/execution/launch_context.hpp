#pragma once

#include <functional>

#include "harness/execution/supervised_process.hpp"
#include "harness/execution/transient_folder.hpp"
#include "harness/judge/outcome.hpp"
#include "harness/plan/step.hpp"

namespace launchmatrix {

/// What a run's launches have in common.
struct LaunchContext {
  const Site& site;
  fs::path folder;  ///< on a file system that all nodes share
  double timeout_s = 60;
  double queue_s = 0;                                    ///< more time, for a launcher that must first be given a job
  Clock::time_point stop_at = Clock::time_point::max();  ///< a launch that is still running then is interrupted
};

/// For one attempt's records.
struct AttemptFolder : TransientFolder {
  explicit AttemptFolder(const LaunchContext& context);

  /// To be asked before its records are believed, since a full disk looks like ranks that crashed.
  /// Throws std::system_error if there is no room in it now, or `log` says that there was none.
  void throw_if_full(const LaunchLog& log) const;
};

/// Relays a command's output until it ends or `enough` holds, and stops it at the timeout. A launcher that
/// stumbled over another launch's files is started again, if `start_over` agrees.
Outcome watch_command(
    const LaunchContext& context, SupervisedProcess& command, LaunchLog& log, const std::function<bool()>& enough = {},
    const std::function<bool()>& start_over = [] { return true; });

/// The command that runs the shim in `mode` on the nodes of `helper`.
Strings helper_argv(const Site& site, const Step& helper, const std::string& mode, const RankOptions& options);

/// To be asked before a failure is believed: when Slurm ends a job, it may end the steps before it tells us.
/// Throws Interrupted if it has.
void throw_if_job_ended(const Site& site);

}  // namespace launchmatrix
