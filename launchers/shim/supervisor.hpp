#pragma once

#include <map>

#include "launchers/shim/protocol.hpp"
#include "support/process.hpp"

namespace launchmatrix {

/// Makes this process the owner of all its descendants, orphans included, and turns signals into events.
/// One for each process, which must start no other thread before it.
class Supervisor {
 public:
  enum class Event { child_ended, told_to_stop, readable, deadline };

  Supervisor();

  pid_t start(const Spawn& what);
  /// Waits until one of the children that `start` gave has ended, and returns at once if one already has.
  Event wait(Clock::time_point deadline, int descriptor = -1);
  /// Waits for all of those children, whatever signals come. Returns whether they have ended.
  bool wait_for_all(double seconds);
  /// Sends SIGTERM to those that still run.
  void terminate();
  /// Kills those children, sends SIGTERM to the orphans that they leave, and waits up to `seconds` for them to end.
  void terminate_orphans(double seconds);
  /// Kills and reaps every descendant. Returns false if one would not die.
  bool kill_all();

  /// As from waitpid, once it has ended.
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
