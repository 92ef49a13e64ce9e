#include "harness/execution/supervised_process.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/interrupt.hpp"

namespace launchmatrix {

SupervisedProcess::SupervisedProcess(const fs::path& shim, Spawn command, double grace_s) : spawn_(std::move(command)) {
  spawn_.argv.insert(spawn_.argv.begin(), {shim.string(), "watchdog", fmt::format("--grace={}", grace_s), "--"});
  spawn_.own_session = true;
  start();
}

SupervisedProcess::~SupervisedProcess() { release(); }

void SupervisedProcess::restart() {
  release();
  start();
}

void SupervisedProcess::start() {
  Pipe control;
  Pipe output;
  Pipe status;
  spawn_.descriptors = {control.read.get(), output.write.get(), output.write.get(), status.write.get()};
  watchdog_ = spawn(spawn_);
  control_ = std::move(control.write);
  output_ = std::move(output.read);
  status_ = std::move(status.read);
  status_text_.clear();
}

void SupervisedProcess::release() {
  control_ = {};
  // Drain the output, or the launcher blocks in write() and never exits.
  constexpr double max_silence_s = 60;  // after which draining stops
  std::array<char, 4096> ignored;
  while (!ended() && wait_readable({status_.get(), output_.get()}, seconds_from_now(max_silence_s)) == 1 &&
         ::read(output_.get(), ignored.data(), ignored.size()) > 0) {
  }
  if (const pid_t watchdog = std::exchange(watchdog_, 0); watchdog != 0)
    TEMP_FAILURE_RETRY(::waitpid(watchdog, nullptr, 0));
}

bool SupervisedProcess::relay(LaunchLog& log, Clock::time_point deadline, const std::function<bool()>& enough,
                              int interrupts) {
  constexpr double poll_s = 0.01;  // `enough` may test files, and poll() does not report their changes
  while (!ended() && !(enough && enough())) {
    const auto ready = wait_readable({interrupts, status_.get(), output_.get()},
                                     enough ? std::min(deadline, seconds_from_now(poll_s)) : deadline);
    if (ready == 0) throw_if_interrupted();
    if (ready == 1) {
      status_text_ = read_all(status_);
      if (status_text_.empty()) status_text_ = std::to_string(killed_status);
    } else if (Clock::now() >= deadline) {
      return false;
    } else if (ready) {
      log.add(read_some(output_));
    }
  }
  // The command has ended, so at most one pipe buffer of output is left.
  while (ended() && wait_readable({output_.get()}, Clock::now())) {
    const auto rest = read_some(output_);
    if (rest.empty()) break;
    log.add(rest);
  }
  return true;
}

bool SupervisedProcess::pump(LaunchLog& log, Clock::time_point deadline, const std::function<bool()>& enough) {
  return relay(log, deadline, enough, interrupt_descriptor());
}

void SupervisedProcess::stop(LaunchLog& log) {
  if (ended()) return;
  [[maybe_unused]] const auto asked = ::write(control_.get(), "x", 1);  // fails only if the watchdog is gone
  constexpr double max_stop_s = 120;                                    // for a watchdog that never reports
  relay(log, seconds_from_now(max_stop_s), {}, -1);
}

std::size_t room_for_launches(std::size_t wanted) {
  constexpr rlim_t descriptors_each = 16;
  constexpr std::size_t spare = 4;  // the descriptors of this many launches are left for the harness itself
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  // Raise the limit no further than needed, since the ranks inherit it.
  limit.rlim_cur = std::clamp<rlim_t>((wanted + spare) * descriptors_each, limit.rlim_cur, limit.rlim_max);
  if (::setrlimit(RLIMIT_NOFILE, &limit) != 0) ::getrlimit(RLIMIT_NOFILE, &limit);
  // Each launch has a thread, whose stack and heap count against `ulimit -v`.
  constexpr rlim_t address_space_each = rlim_t{128} << 20U;
  rlimit memory{};
  ::getrlimit(RLIMIT_AS, &memory);
  return std::max<std::size_t>(std::min(limit.rlim_cur / descriptors_each, memory.rlim_cur / address_space_each),
                               spare + 1) -
         spare;
}

}  // namespace launchmatrix
