#pragma once

#include "harness/execution/launch_log.hpp"
#include "support/process.hpp"

namespace launchmatrix {

/// A command under a warden, which ends it when this object goes away, or this process does.
class SupervisedProcess {
 public:
  /// With `grace_s`, the command has an open standard input, and is stopped by closing it.
  SupervisedProcess(const fs::path& shim, Spawn command, double grace_s = 0);
  SupervisedProcess(const SupervisedProcess&) = delete;
  SupervisedProcess& operator=(const SupervisedProcess&) = delete;
  ~SupervisedProcess();

  /// Passes its output to `log` until it has ended, `enough` holds, or the deadline. Returns false at the deadline.
  /// Throws Interrupted.
  bool pump(LaunchLog& log, Clock::time_point deadline, const std::function<bool()>& enough = {});
  /// Ends it, and all that it started.
  void stop(LaunchLog& log);
  void restart();

  bool ended() const { return !status_text_.empty(); }
  bool unkillable() const { return status_text_ == "unkillable"; }
  int status() const { return parse_int(status_text_).value_or(137); }

 private:
  void start();
  void release();
  bool relay(LaunchLog& log, Clock::time_point deadline, const std::function<bool()>& enough, int interrupts);

  Spawn spawn_;
  pid_t watchdog_ = 0;
  Fd control_;
  Fd output_;
  Fd status_;
  std::string status_text_;
};

/// Raises the limit on open files for `wanted` launches at once, and gives how many it allows.
std::size_t room_for_launches(std::size_t wanted);

}  // namespace launchmatrix
