#pragma once

#include <atomic>
#include <functional>
#include <memory>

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
  std::shared_ptr<std::atomic<long>> starts = std::make_shared<std::atomic<long>>();  ///< of launchers, so far
};

/// The temporary folder for the rank records of one attempt.
struct AttemptFolder : TransientFolder {
  explicit AttemptFolder(const LaunchContext& context);

  /// Call before reading rank records, since a full disk looks like crashed ranks.
  /// Throws std::system_error if the disk is full now, or `log` shows that a node found it full.
  void throw_if_full(const LaunchLog& log) const;
};

/// How to watch one command.
struct Watch {
  std::function<bool()> enough;  ///< the command is left running once this holds
  /// The folder of the ranks' records, if the command starts ranks, and the number of them.
  fs::path records;
  int tasks = 1;
  bool waits_for_resources = true;  ///< false if resources that another step holds are the launch's own fault
  std::function<void()> on_restart;
  std::optional<double> first_timeout_s;  ///< instead of the context's, for a command that has run for a while
};

/// Copies a command's output to `log` until it ends, and stops it if it is past the timeout and does not advance. A
/// launcher that fails through no fault of the launch or its nodes is started again. Throws Interrupted if the
/// batch system's trouble lasts.
Outcome watch_command(const LaunchContext& context, SupervisedProcess& command, LaunchLog& log,
                      const Watch& watch = {});

/// Waits a while for files that the nodes have written to show here. Returns whether `are_there` came to hold.
bool wait_for_files(const LaunchContext& context, const std::function<bool()>& are_there);

/// The command that runs the shim in `mode` on the nodes of `helper`.
Strings helper_argv(const Site& site, const Step& helper, const std::string& mode, const RankOptions& options);

/// Waits while the batch system does not answer, and returns whether it kept the caller waiting. Throws Interrupted if
/// the job has ended. Call before recording a failure: when Slurm ends a job, it may kill the steps before it signals
/// the harness.
bool wait_for_batch_system(const LaunchContext& context);

}  // namespace launchmatrix
