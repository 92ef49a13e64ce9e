#include <fmt/format.h>

#include "launchers/launcher.hpp"

namespace launchmatrix {

CommandOrReason open_mpi_command(const Launch& launch, const Launcher& mpirun, const Allocation& allocation) {
  Command command{{mpirun.program, "-n", std::to_string(launch.tasks)}};
  auto& line = command.line;
  if (launch.cpu_bind == "none") {
    append(line, {"--bind-to", "none"});
  } else if (launch.cpu_bind == "cores") {
    append(line, {"--map-by", fmt::format("ppr:{}:node:PE={}", launch.tasks_per_node, launch.cpus_per_task),
                  "--bind-to", "core"});
  } else if (launch.cpu_bind == "sockets") {
    const std::string socket = mpirun.version[0] >= 5 ? "package" : "socket";
    append(line, {"--map-by", socket, "--bind-to", socket});
  }
  if (launch.oversubscribed) line.emplace_back("--oversubscribe");

  if (allocation.kind != Allocation::Kind::this_machine) {
    for (const auto& [name, value] : launch.variables) append(line, {"-x", name});
    // Slots, unlike a mapping, lay the ranks out without changing the default binding.
    const int slots = launch.tasks_per_node * (launch.cpu_bind == "cores" ? launch.cpus_per_task : 1);
    Strings hosts;
    for (const auto& host : launch.hosts) hosts.push_back(fmt::format("{}:{}", host, slots));
    append(command.extras, {"-H", join(hosts, ",")});
    for (const auto& name : mpirun.forwarded) append(command.extras, {"-x", name});
  }
  if (mpirun.as_root) command.extras.emplace_back("--allow-run-as-root");
  return command;
}

}  // namespace launchmatrix
