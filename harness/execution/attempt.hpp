#pragma once

#include <functional>

#include "harness/execution/transient_folder.hpp"
#include "harness/execution/warded.hpp"
#include "harness/step.hpp"
#include "harness/verdict/outcome.hpp"

namespace launchmatrix {

/// What a run's launches have in common.
struct Venue {
  const Site& site;
  fs::path folder;  ///< on a file system that all nodes share
  double timeout_s = 60;
  double queue_s = 0;                                    ///< more time, for a launcher that must first be given a job
  Clock::time_point stop_at = Clock::time_point::max();  ///< a launch that is still running then is interrupted
};

/// For one attempt's records.
struct AttemptFolder : TransientFolder {
  explicit AttemptFolder(const Venue& venue);

  /// To be asked before its records are believed, since a full disk looks like ranks that crashed.
  /// Throws std::system_error if there is no room in it now, or `log` says that there was none.
  void throw_if_full(const LaunchLog& log) const;
};

/// Relays a command's output until it ends or `enough` holds, and stops it at the timeout.
Outcome watch_command(const Venue& venue, Warded& command, LaunchLog& log, const std::function<bool()>& enough = {});

/// The command that runs the shim in `mode` on the nodes of `helper`.
Strings helper_argv(const Site& site, const Step& helper, const std::string& mode, const RankOptions& options);

/// Raises the limit on open files for `wanted` launches at once, and gives how many it allows.
std::size_t room_for_launches(std::size_t wanted);

/// Why a run stops at its budget or time limit.
inline constexpr const char* out_of_time = "out of time";

struct Invocation {
  Step step;
  Strings program;
  fs::path log;
  fs::path working_folder;
  std::function<void(std::string_view)> listener;  ///< sees all of its output
};

/// Runs the invocations at the same time, on the same nodes and under the same MPS daemons. When this returns, or
/// throws Interrupted, nothing of them is left but their logs.
std::vector<Outcome> run_attempt(const Venue& venue, const std::vector<Invocation>& invocations);

/// To be asked before a failure is believed: when Slurm ends a job, it may end the steps before it tells us.
/// Throws Interrupted if it has.
void throw_if_job_ended(const Site& site);

/// The command that keeps the private MPS daemons of `step`; empty if it has none.
Strings keeper_command(const Site& site, const Step& step, const fs::path& attempt, const fs::path& mps_folder);
/// A new name for such daemons' folder: short, since it holds sockets, and local to each node.
fs::path new_mps_folder();

/// Looks at every node with the worker of `stack`, through `launcher` unless this is a Slurm job.
/// One that does not answer goes into the stack's `trouble`, and keeps no other from being looked at.
/// Throws InputError if half of the nodes cannot see the venue's folder.
void survey_nodes(const Venue& venue, Stack& stack, const std::string& launcher, bool gpus);

}  // namespace launchmatrix
