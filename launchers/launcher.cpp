#include "launchers/launcher.hpp"

#include <fmt/format.h>

namespace launchmatrix {
namespace {

/// mpirun starts its daemons as steps, and counts its slots from the job's variables. These make both the same
/// however the job was asked for. The node list stays: Open MPI takes a shortened one for the whole job.
void steer_daemons(const Launch& launch, const Allocation& allocation, Environment& environment) {
  Strings slots;
  for (const auto& node : allocation.nodes) slots.push_back(std::to_string(node.cpus));
  environment["SLURM_TASKS_PER_NODE"] = join(slots, ",");
  if (allocation.manages_gpus && launch.gpus_per_node > 0)
    environment["SLURM_GPUS_PER_NODE"] = std::to_string(launch.gpus_per_node);
  if (allocation.inside_step || launch.sharing != Launch::Sharing::alone) environment["SLURM_OVERLAP"] = "1";
}

}  // namespace

CommandOrReason launcher_command(const Launch& launch, const Launcher& launcher, const Allocation& allocation) {
  using enum Launcher::Flavour;
  if (launcher.flavour == srun) return srun_command(launch, launcher, allocation);
  if (launch.gpu_bind != "default")
    return Unsupported{fmt::format("gpu_bind is an srun flag, which {} lacks", launch.launcher)};
  if (launch.pmi != "auto") return Unsupported{fmt::format("pmi is an srun flag, which {} lacks", launch.launcher)};
  const auto build = launcher.flavour == open_mpi ? open_mpi_command
                     : launcher.flavour == hydra  ? hydra_command
                                                  : template_command;
  auto result = build(launch, launcher, allocation);
  if (auto* command = std::get_if<Command>(&result); command != nullptr && allocation.is_slurm()) {
    steer_daemons(launch, allocation, command->environment);
  }
  return result;
}

}  // namespace launchmatrix
