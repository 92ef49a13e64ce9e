#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "launchers/shim/modes.hpp"
#include "launchers/shim/supervisor.hpp"

namespace launchmatrix {
namespace {

// The times between SIGTERM and SIGKILL.
constexpr double launcher_sigterm_grace_s = 5;
constexpr double orphan_sigterm_grace_s = 2;

/// Returns the command's shell status, or "unkillable".
std::string run_and_clean_up(Supervisor& supervisor, double grace_s, const Strings& command) {
  Pipe input;
  if (grace_s == 0) input.write = {};
  const pid_t child = supervisor.start(
      {.argv = command, .environment = current_environment(), .descriptors = {input.read.get(), -1, -1, -1}});
  supervisor.wait(never(), STDIN_FILENO);

  // Try EOF and SIGTERM first: a launcher cannot remove its steps and files after SIGKILL.
  input.write = {};
  supervisor.wait_for_all(grace_s);
  supervisor.terminate();
  supervisor.wait_for_all(launcher_sigterm_grace_s);
  // An srun that mpirun leaves behind needs SIGTERM too, or its step keeps the nodes from later cells.
  supervisor.terminate_orphans(orphan_sigterm_grace_s);
  return supervisor.kill_all() ? std::to_string(shell_status(supervisor.status_of(child).value())) : "unkillable";
}

}  // namespace

int run_watchdog(double grace_s, const Strings& command) {
  Supervisor supervisor;
  constexpr int status_descriptor = 3;
  ::fcntl(status_descriptor, F_SETFD, FD_CLOEXEC);
  std::string status = "127";
  try {
    status = run_and_clean_up(supervisor, grace_s, command);
  } catch (const std::system_error& error) {
    fmt::print(stderr, "launchmatrix-shim: {}\n", error.what());
  }
  // This fails if the harness has died.
  [[maybe_unused]] const auto written = ::write(status_descriptor, status.data(), status.size());
  return 0;
}

}  // namespace launchmatrix
