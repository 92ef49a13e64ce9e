#include <fmt/format.h>

#include <ranges>

#include "launchers/launcher.hpp"
#include "launchers/variables.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

CommandOrReason open_mpi_command(const Launch& launch, const Launcher& mpirun, const Allocation& allocation) {
  Command command{{mpirun.program, "-n", std::to_string(launch.tasks)}};
  auto& line = command.line;
  if (launch.binds_to(CpuBind::none)) {
    append(line, {"--bind-to", "none"});
  } else if (launch.binds_to(CpuBind::cores)) {
    append(line, {"--map-by", fmt::format("ppr:{}:node:PE={}", launch.tasks_per_node, launch.cpus_per_task),
                  "--bind-to", "core"});
  } else if (launch.binds_to(CpuBind::sockets)) {
    const std::string socket = mpirun.version[0] >= 5 ? "package" : "socket";
    append(line, {"--map-by", socket, "--bind-to", socket});
  }
  if (launch.oversubscribed) line.emplace_back("--oversubscribe");

  if (allocation.kind != Allocation::Kind::this_machine) {
    for (const auto& name : std::views::keys(launch.variables)) append(line, {"-x", name});
    // Lay the ranks out with slot counts, since --map-by would also change the default binding.
    const int slots = launch.tasks_per_node * (launch.binds_to(CpuBind::cores) ? launch.cpus_per_task : 1);
    auto hosts = list_of(launch.hosts, [&](const auto& host) { return fmt::format("{}:{}", host, slots); });
    append(command.extras, {"-H", join(hosts, ",")});
    for (const auto& name : mpirun.forwarded) append(command.extras, {"-x", name});
  }
  if (mpirun.as_root) command.extras.emplace_back("--allow-run-as-root");
  return command;
}

void examine_mpirun(Launcher& mpirun, const LauncherSite& site) {
  const auto& [environment, allocation, mpi_library] = site;
  const auto answer = capture({mpirun.program, "--version"}, environment);
  const auto text = answer.out + answer.error;
  if (text.contains("(Open MPI)") || text.contains("(OpenRTE)")) {
    mpirun.note_version("Open MPI", text);
    // Open MPI's daemons inherit the environment under Slurm. Over ssh, variables must be forwarded.
    if (!allocation.is_slurm()) mpirun.forwarded = keys_of(software_variables(environment));
  } else if (text.contains("HYDRA") || text.contains("Intel(R) MPI")) {
    mpirun.type = &hydra_launcher;
    mpirun.note_version("Hydra", text);
  } else if (text.starts_with("mpiexec version")) {
    mpirun.type = &template_launcher;
    mpirun.words = built_in_templates().at("pals");
    mpirun.note_version("PALS", text);
  } else {
    mpirun.broken = fmt::format(
        "`{} --version` names none of Open MPI, Hydra and PALS, so describe it under `launchers:`. It said: {}",
        mpirun.program, trim(Secrets(environment).hide(text).substr(0, 300)));
  }
}

}  // namespace

const LauncherType open_mpi_launcher{"mpirun", open_mpi_command, examine_mpirun};

}  // namespace launchmatrix
