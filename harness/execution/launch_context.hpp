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
  double queue_s = 0;                                    ///< extra time for a launcher that queues for a job
  Clock::time_point stop_at = Clock::time_point::max();  ///< a launch still running at this time is interrupted
};

/// The temporary folder for the rank records of one attempt.
struct AttemptFolder : TransientFolder {
  explicit AttemptFolder(const LaunchContext& context);

  /// Call before reading rank records, since a full disk looks like crashed ranks.
  /// Throws std::system_error if the disk is full now, or `log` shows that a node found it full.
  void throw_if_full(const LaunchLog& log) const;
};

/// Copies a command's output to `log` until it ends or `enough` holds, and stops it at the timeout. After a false
/// start, such as a clash with another launch's files, it restarts the launcher if `start_over` returns true.
Outcome watch_command(
    const LaunchContext& context, SupervisedProcess& command, LaunchLog& log, const std::function<bool()>& enough = {},
    const std::function<bool()>& start_over = [] { return true; });

/// The command that runs the shim in `mode` on the nodes of `helper`.
Strings helper_argv(const Site& site, const Step& helper, const std::string& mode, const RankOptions& options);

/// Throws Interrupted if the batch job has ended. Call before recording a failure: when Slurm ends a job, it may kill
/// the steps before it signals the harness.
void throw_if_job_ended(const Site& site);

}  // namespace launchmatrix
