#include "harness/execution/warded.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/execution/interrupt.hpp"

namespace launchmatrix {

Warded::Warded(const fs::path& shim, const Spawn& command, double grace_s) {
  Pipe control;
  Pipe output;
  Pipe status;
  Spawn warden{.argv = {shim.string(), "warden", fmt::format("--grace={}", grace_s), "--"},
               .environment = command.environment,
               .descriptors = {control.read.get(), output.write.get(), output.write.get(), status.write.get()},
               .folder = command.folder,
               .own_session = true};
  append(warden.argv, command.argv);
  warden_ = spawn(warden);
  control_ = std::move(control.write);
  output_ = std::move(output.read);
  status_ = std::move(status.read);
}

Warded::~Warded() {
  control_ = {};
  // Keeps reading, or a launcher that says goodbye into a full pipe would never end.
  std::array<char, 4096> ignored;
  while (!ended() && wait_readable({status_.get(), output_.get()}, seconds_from_now(60)) == 1 &&
         ::read(output_.get(), ignored.data(), ignored.size()) > 0) {
  }
  TEMP_FAILURE_RETRY(::waitpid(warden_, nullptr, 0));
}

bool Warded::relay(LaunchLog& log, Clock::time_point deadline, const std::function<bool()>& enough, int interrupts) {
  while (!ended() && !(enough && enough())) {
    const auto ready = wait_readable({interrupts, status_.get(), output_.get()}, deadline);
    if (ready == 0) throw_if_interrupted();
    if (ready == 1) {
      status_text_ = read_all(status_);
      if (status_text_.empty()) status_text_ = "137";
    } else if (Clock::now() >= deadline) {
      return false;
    } else {
      log.add(read_some(output_));
    }
  }
  // Nothing writes any more, so what is left is at most one pipe full.
  while (ended() && wait_readable({output_.get()}, Clock::now())) {
    const auto rest = read_some(output_);
    if (rest.empty()) break;
    log.add(rest);
  }
  return true;
}

bool Warded::pump(LaunchLog& log, Clock::time_point deadline, const std::function<bool()>& enough) {
  return relay(log, deadline, enough, interrupt_descriptor());
}

void Warded::stop(LaunchLog& log) {
  if (ended()) return;
  [[maybe_unused]] const auto asked = ::write(control_.get(), "x", 1);  // fails only if the warden has gone
  relay(log, seconds_from_now(120), {}, -1);
}

}  // namespace launchmatrix
