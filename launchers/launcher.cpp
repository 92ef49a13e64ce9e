#include "launchers/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "support/process.hpp"

namespace launchmatrix {
namespace {

/// Sets the variables by which mpirun counts slots and starts its daemons as a step, so that neither depends on the
/// job's options. The node list is unchanged: Open MPI would take a shorter one for the whole job.
void steer_daemons(const Launch& launch, const Allocation& allocation, Environment& environment) {
  auto slots = list_of(allocation.nodes, [](const auto& node) { return std::to_string(node.cpus); });
  environment["SLURM_TASKS_PER_NODE"] = join(slots, ",");
  if (allocation.manages_gpus && launch.gpus_per_node > 0)
    environment["SLURM_GPUS_PER_NODE"] = std::to_string(launch.gpus_per_node);
  if (allocation.manages_gpus && !launch.uses_gpus()) environment["SLURM_GRES"] = "none";
  if (allocation.inside_step || launch.sharing != Launch::Sharing::alone) environment["SLURM_OVERLAP"] = "1";
}

/// Detects a race in Open MPI 4: an mpirun that ends removes the node's shared session folder while another starts.
bool lost_session_folder(std::string_view said) {
  const auto start = said.find("mkdir was unable to create the desired directory");
  if (start == std::string_view::npos) return false;
  const auto complaint = said.substr(start, said.find("Please check", start) - start);
  return complaint.contains("No such file or directory") || complaint.contains("File exists");
}

}  // namespace

CommandOrReason launcher_command(const Launch& launch, const Launcher& launcher, const Allocation& allocation) {
  if (launcher.type->starts_steps) return launcher.type->command(launch, launcher, allocation);
  if (launch.gpu_bind != "default")
    return std::unexpected(fmt::format("gpu_bind is an srun flag, which {} lacks", launch.launcher));
  if (launch.pmi != "auto") return std::unexpected(fmt::format("pmi is an srun flag, which {} lacks", launch.launcher));
  auto command = launcher.type->command(launch, launcher, allocation);
  if (command && allocation.is_slurm()) steer_daemons(launch, allocation, command->environment);
  return command;
}

void allow_overlap(const Allocation& allocation, Command& command) {
  if (allocation.is_slurm()) command.environment["SLURM_OVERLAP"] = "1";
}

std::optional<std::string> false_start_in(std::string_view said, int status, const Allocation& allocation) {
  if (status != 0 && lost_session_folder(said)) return "Open MPI lost its session folder before it began";
  // A requeued job numbers its steps from 0 again, and Slurm's PMIx plugin fails if a killed step of that number has
  // left its socket. srun may then exit with 0.
  if (allocation.requeued && said.contains("launch failed: Unspecified error"))
    return "Slurm could not start a step whose number the job had used before its requeue";
  return std::nullopt;
}

void Launcher::note_version(const std::string& product, const std::string& text) {
  version_text = product;
  for (const auto& word : split_words(text)) {
    auto& [major, minor, patch] = version;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a word that is no version is skipped
    if (std::sscanf(word.c_str(), "%d.%d.%d", &major, &minor, &patch) < 2) continue;
    version_text += " " + word;
    return;
  }
}

Strings launcher_names() { return list_of(launcher_table, &LauncherType::name); }

Launcher find_launcher(const std::string& name, const std::string& program, bool stack_has_it,
                       const std::map<std::string, LauncherTemplate>& templates, const LauncherSite& site) {
  Launcher launcher{.program = name, .as_root = ::geteuid() == 0};
  if (const auto found = templates.find(name); found != templates.end()) {
    launcher.words = found->second;
    launcher.program = launcher.words.command.front();
  } else {
    launcher.type = *std::ranges::find(launcher_table, name, &LauncherType::name);
    launcher.program = launcher.type->program;
    if (name == "mpirun" && !find_program(name, site.environment) && find_program("mpiexec", site.environment))
      launcher.program = "mpiexec";
  }
  if (!program.empty()) launcher.program = program;

  if (launcher.type == &srun_launcher && !site.allocation.is_slurm()) {
    launcher.unusable = "srun needs a Slurm job: use `launchmatrix submit`, or run in salloc or sbatch";
    launcher.auto_pmi = pmi_for(site.mpi_library, {"pmix", "pmi2", "cray_shasta"});
  } else if (!find_program(launcher.program, site.environment)) {
    // A machine may lack a launcher, but a stack that was set up to have one may not.
    (stack_has_it ? launcher.broken : launcher.unusable) = launcher.program + " is not installed here, or not on PATH";
  } else if (launcher.type->examine != nullptr) {
    launcher.type->examine(launcher, site);
  }
  return launcher;
}

}  // namespace launchmatrix
