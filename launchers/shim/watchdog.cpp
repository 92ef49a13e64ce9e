#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "launchers/shim/modes.hpp"
#include "launchers/shim/supervisor.hpp"

namespace launchmatrix {
namespace {

std::string child(Supervisor& supervisor, double grace_s, const Strings& command) {
  Pipe input;
  if (grace_s == 0) input.write = {};
  const pid_t child = supervisor.start(
      {.argv = command, .environment = current_environment(), .descriptors = {input.read.get(), -1, -1, -1}});
  supervisor.wait(never(), STDIN_FILENO);

  // Launchers remove their steps and files on SIGTERM, but not on SIGKILL.
  input.write = {};
  supervisor.wait_for_all(grace_s);
  supervisor.terminate();
  supervisor.wait_for_all(5);
  // That holds too for the srun that an mpirun leaves behind, whose step would keep the nodes from later cells.
  supervisor.terminate_orphans(2);
  return supervisor.kill_all() ? std::to_string(shell_status(supervisor.status_of(child).value())) : "unkillable";
}

}  // namespace

int run_watchdog(double grace_s, const Strings& command) {
  Supervisor supervisor;
  constexpr int status_descriptor = 3;
  ::fcntl(status_descriptor, F_SETFD, FD_CLOEXEC);
  std::string status = "127";
  try {
    status = child(supervisor, grace_s, command);
  } catch (const std::system_error& error) {
    fmt::print(stderr, "launchmatrix-shim: {}\n", error.what());
  }
  // This fails if the harness has died.
  [[maybe_unused]] const auto written = ::write(status_descriptor, status.data(), status.size());
  return 0;
}

}  // namespace launchmatrix
