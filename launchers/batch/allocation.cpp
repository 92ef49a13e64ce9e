
#include "launchers/batch/slurm/slurm.hpp"
#include "support/error.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
const BatchSystem& batch_system_of(const Allocation& allocation) {
  static const BatchSystem none;
  return allocation.is_slurm() ? submission_system() : none;
}

const SubmissionSystem& submission_system() {
  static const Slurm slurm;
  return slurm;
}

std::map<std::string, std::size_t> indices_by_name(const Allocation& allocation) {
  std::map<std::string, std::size_t> indices;
  for (const auto& node : allocation.nodes) indices.emplace(node.name, indices.size());
  return indices;
}

Allocation find_allocation(const Environment& environment, const fs::path& host_file) {
  if (const auto id = lookup(environment, "SLURM_JOB_ID")) {
    if (!host_file.empty()) throw InputError("--hostfile cannot be used in a Slurm job, whose own nodes are used.");
    return find_slurm_job(environment, *id);
  }
  Allocation allocation;
  allocation.job_id = lookup(environment, "PBS_JOBID").value_or(lookup(environment, "LSB_JOBID").value_or(""));
  const fs::path file =
      !host_file.empty()
          ? host_file.string()
          : lookup(environment, "PBS_NODEFILE").value_or(lookup(environment, "LSB_DJOB_HOSTFILE").value_or(""));
  const auto hosts = file.empty() ? Strings{host_name()} : hosts_in_file(read_text_file(file));
  if (hosts.empty()) throw InputError("the host file {} names no host.", file.string());
  if (hosts != Strings{host_name()} && hosts != Strings{"localhost"}) allocation.kind = Allocation::Kind::host_list;
  for (const auto& host : hosts) allocation.nodes.push_back({.name = host});
  return allocation;
}

}  // namespace launchmatrix
