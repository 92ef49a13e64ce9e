#include <fmt/format.h>

#include "launchers/launcher.hpp"

namespace launchmatrix {

// Hydra passes the whole environment on, and neither counts slots nor minds root.
CommandOrReason hydra_command(const Launch& launch, const Launcher& mpiexec, const Allocation& allocation) {
  Command command{{mpiexec.program, "-n", std::to_string(launch.tasks), "-ppn", std::to_string(launch.tasks_per_node)}};
  if (launch.cpu_bind != "default") {
    const auto unit = launch.cpu_bind == "cores"     ? fmt::format("core:{}", launch.cpus_per_task)
                      : launch.cpu_bind == "sockets" ? "socket"
                                                     : "none";
    append(command.line, {"-bind-to", unit});
  }
  if (allocation.kind != Allocation::Kind::this_machine) command.extras = {"-hosts", join(launch.hosts, ",")};
  return command;
}

}  // namespace launchmatrix
