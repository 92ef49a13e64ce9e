#pragma once

#include <map>

#include "launchers/shim/protocol.hpp"
#include "support/process.hpp"

namespace launchmatrix {

/// Makes this process the subreaper of its descendants, and converts signals into events.
/// Create only one, before any thread starts.
class Supervisor {
 public:
  enum class Event { child_ended, told_to_stop, readable, deadline };

  Supervisor();

  pid_t start(const Spawn& what);
  /// Waits until a child from `start` has ended, a stop signal has come, `descriptor` is readable, or `deadline`.
  Event wait(Clock::time_point deadline, int descriptor = -1);
  /// Waits for all children from `start`, ignoring signals. Returns whether they have ended.
  bool wait_for_all(double seconds);
  /// Sends SIGTERM to the children from `start` that still run.
  void terminate();
  /// Kills the children from `start`, sends SIGTERM to their orphans, and waits up to `seconds` for all to end.
  void terminate_orphans(double seconds);
  /// Kills and reaps every descendant. Returns false if one would not die.
  bool kill_all();

  /// The waitpid status of `child`, once it has ended.
  std::optional<int> status_of(pid_t child) const { return statuses_.at(child); }
  bool told_to_stop();

 private:
  /// Returns whether any descendant is left.
  bool reap();

  Fd signals_;
  std::map<pid_t, std::optional<int>> statuses_;
  bool told_to_stop_ = false;
};

inline Clock::time_point never() { return seconds_from_now(1e9); }

}  // namespace launchmatrix
