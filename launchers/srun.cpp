#include <fmt/format.h>

#include "launchers/launcher.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

/// Before this version, allow-task-sharing gives wrong GPU indices in a job that has only some of a node's GPUs.
constexpr std::array task_sharing_in_part_version{24, 5, 2};
/// The first version with --external-launcher. Unlike --overlap, it gives a step all of the job's GPUs on a node.
constexpr std::array external_launcher_version{23, 11, 0};

/// The step's own request for GPUs. Without one, it would inherit the job's, which may be for all of the job's nodes.
std::optional<std::string> gpu_request(const Launch& launch, const Allocation& allocation) {
  if (launch.gpus_per_task != 0) return fmt::format("--gpus-per-task={}", launch.gpus_per_task);
  if (allocation.is_slurm() && !allocation.manages_gpus) return std::nullopt;
  if (launch.gpus_per_node != 0) return fmt::format("--gres=gpu:{}", launch.gpus_per_node);
  int total = 0;
  for (const auto& node : allocation.nodes) total += has(launch.hosts, node.name) ? node.gpu_count : 0;
  if (total == 0) return std::nullopt;
  return launch.uses_gpus() ? fmt::format("--gpus={}", total) : "--gres=none";
}

std::optional<std::string> refuse_for_srun(const Launch& launch, const Launcher& srun, const Allocation& allocation) {
  if (!srun.unusable.empty() || !srun.broken.empty()) return std::nullopt;
  if (launch.gpu_bind == "shared" && srun.version < task_sharing_slurm_version) {
    return fmt::format("gpu_bind: shared needs Slurm 23.11.4, and this is {}", srun.version_text);
  }
  if (launch.gpu_bind == "shared" && srun.version < task_sharing_in_part_version &&
      std::ranges::any_of(allocation.nodes, &Node::shared))
    return "on a part of a node, gpu_bind: shared needs Slurm 24.05.2";
  if (launch.pmi != "auto" && !has(srun.pmi_types, launch.pmi)) {
    return fmt::format("this Slurm has no --mpi={}; it offers {}", launch.pmi, join(srun.pmi_types, ", "));
  }
  if (allocation.gpus_per_task_cap != 0 && launch.gpus_per_task > allocation.gpus_per_task_cap) {
    return fmt::format(
        "the job was made with --gpus-per-task={}, which no step may exceed; allocate with "
        "--gres=gpu:N or --gpus-per-node instead",
        allocation.gpus_per_task_cap);
  }
  if (!allocation.manages_gpus && (launch.gpus_per_task != 0 || launch.gpu_bind != "default")) {
    return "Slurm does not manage these nodes' GPUs, so srun cannot bind them";
  }
  return std::nullopt;
}

CommandOrReason srun_command(const Launch& launch, const Launcher& srun, const Allocation& allocation) {
  if (auto refusal = refuse_for_srun(launch, srun, allocation)) return std::unexpected(*refusal);

  // Always give the whole shape: srun inherits omitted options from the job, differently in each Slurm version.
  Command command{{srun.program, fmt::format("-N{}", launch.nodes), fmt::format("-n{}", launch.tasks),
                   fmt::format("--ntasks-per-node={}", launch.tasks_per_node)}};
  auto& line = command.line;
  if (launch.cpus_per_task != 0) line.push_back(fmt::format("-c{}", launch.cpus_per_task));
  if (const auto request = gpu_request(launch, allocation)) line.push_back(*request);
  if (launch.needs_vni) line.emplace_back("--network=single_node_vni");
  if (launch.gpu_bind == "shared") {
    line.emplace_back("--gres-flags=allow-task-sharing");
  } else if (launch.gpu_bind != "default") {
    line.push_back("--gpu-bind=" + launch.gpu_bind);
  }
  if (!launch.binds_to(CpuBind::unstated)) line.push_back("--cpu-bind=" + launch.cpu_bind);
  const auto& pmi = launch.pmi == "auto" ? srun.auto_pmi : launch.pmi;
  if (!pmi.empty()) line.push_back("--mpi=" + pmi);
  // Slurm's PMIx plugin looks up a step's node numbers in the job's node list, so on other nodes than the job's first,
  // a rank's request for data goes astray and MPI_Init hangs. Make the two lists the same.
  if (pmi.starts_with("pmix") && launch.hosts.size() > 1 && launch.hosts.size() < allocation.nodes.size()) {
    auto hosts = list_of(allocation.nodes, &Node::name);
    std::erase_if(hosts, [&](const std::string& host) { return !has(launch.hosts, host); });
    command.environment["SLURM_JOB_NODELIST"] = join(hosts, ",");
  }

  // Concurrent steps get separate GPUs only if they ask for GPUs per task.
  const bool own_share =
      launch.sharing == Launch::Sharing::beside_jobs && (launch.gpus_per_task != 0 || !launch.uses_gpus());
  const bool is_beside = launch.sharing == Launch::Sharing::beside_jobs || launch.sharing == Launch::Sharing::helper;
  if (launch.sharing == Launch::Sharing::helper && launch.uses_gpus() && srun.version >= external_launcher_version) {
    line.emplace_back("--external-launcher");
  } else if (allocation.inside_step || (is_beside && !own_share)) {
    (allocation.inside_step ? command.extras : line).emplace_back("--overlap");
  } else if (own_share) {
    append(line, {"--exact", "--mem=0"});
  }
  if (!launch.hosts.empty()) command.extras.push_back("--nodelist=" + join(launch.hosts, ","));
  // A helper that fails on one node must not kill those on the others, which have files to remove.
  append(command.extras, {"--export=ALL", fmt::format("--kill-on-bad-exit={:d}", !launch.is_helper()),
                          fmt::format("--immediate={}", launch.resource_wait_s)});
  return command;
}

void examine_srun(Launcher& srun, const LauncherSite& site) {
  const auto& [environment, allocation, mpi_library] = site;
  srun.note_version("Slurm", capture({srun.program, "--version"}, environment).out);
  const auto list = capture({srun.program, "--mpi=list"}, environment);
  for (const auto& line : split(list.out + '\n' + list.error, '\n')) {
    // A line of one word is a type; so is each in "specific pmix plugin versions available: pmix_v3,pmix_v4".
    const auto words = split_words(line.substr(line.rfind(':') + 1));
    if (words.size() == 1) append(srun.pmi_types, split(words.front(), ','));
  }
  srun.auto_pmi = pmi_for(mpi_library, srun.pmi_types);
  if (srun.version[0] == 0 || srun.pmi_types.empty())
    srun.broken = "srun does not tell its version or its --mpi types: " + list.error;
}

bool srun_counts_threads(const Strings& words) {
  return !join(words, "=").contains("nomultithread") && !join(words, "=").contains("threads-per-core=1");
}

}  // namespace

const LauncherType srun_launcher{"srun", srun_command, examine_srun, srun_counts_threads, true};

std::string pmi_for(const std::string& mpi_library, const Strings& offered) {
  const auto library = to_lower(mpi_library);
  const auto wanted = library.contains("cray")                                   ? Strings{"cray_shasta", "pmi2"}
                      : library.contains("open mpi") || library.contains("pmix") ? Strings{"pmix", "pmi2"}
                      : library.contains("pich") || library.contains("intel")    ? Strings{"pmi2"}
                                                                                 : Strings{};
  const auto found = std::ranges::find_first_of(wanted, offered);
  return found == wanted.end() ? "" : *found;
}

}  // namespace launchmatrix
