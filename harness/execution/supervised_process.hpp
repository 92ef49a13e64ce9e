#pragma once

#include "harness/execution/launch_log.hpp"
#include "support/process.hpp"

namespace launchmatrix {

/// A command that runs under a watchdog process, which kills it when this object is destroyed or the harness dies.
class SupervisedProcess {
 public:
  /// With `grace_s`, the command has an open standard input, and is stopped by closing it.
  SupervisedProcess(const fs::path& shim, Spawn command, double grace_s = 0);
  ~SupervisedProcess();

  /// Copies the command's output to `log` until the command ends or `enough` holds. Returns false if `deadline` comes
  /// first. Throws Interrupted.
  bool pump(LaunchLog& log, Clock::time_point deadline, const std::function<bool()>& enough = {});
  /// Ends the command and all its descendants.
  void stop(LaunchLog& log);
  void restart();

  bool ended() const { return !status_text_.empty(); }
  bool unkillable() const { return status_text_ == "unkillable"; }
  int status() const { return parse_int(status_text_).value_or(killed_status); }

 private:
  static constexpr int killed_status = 137;  ///< a shell's status for SIGKILL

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

/// Raises the limit on open files for `wanted` concurrent launches, and returns how many launches the limits allow.
std::size_t room_for_launches(std::size_t wanted);

}  // namespace launchmatrix
