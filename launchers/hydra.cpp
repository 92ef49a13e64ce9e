#include <fmt/format.h>

#include "launchers/launcher.hpp"

namespace launchmatrix {
namespace {

// Hydra passes the whole environment on, has no slot limit, and runs as root without an option.
CommandOrReason hydra_command(const Launch& launch, const Launcher& mpiexec, const Allocation& allocation) {
  Command command{{mpiexec.program, "-n", std::to_string(launch.tasks), "-ppn", std::to_string(launch.tasks_per_node)}};
  if (!launch.binds_to(CpuBind::unstated)) {
    const auto unit = launch.binds_to(CpuBind::cores)     ? fmt::format("core:{}", launch.cpus_per_task)
                      : launch.binds_to(CpuBind::sockets) ? "socket"
                                                          : "none";
    append(command.line, {"-bind-to", unit});
  }
  if (allocation.kind != Allocation::Kind::this_machine) command.extras = {"-hosts", join(launch.hosts, ",")};
  return command;
}

}  // namespace

const LauncherType hydra_launcher{"mpiexec", hydra_command};

}  // namespace launchmatrix
