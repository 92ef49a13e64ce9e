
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
  // A node's prolog or epilog has the job's variables, and cannot start a step. A task prolog's context stays set in
  // the job itself, so only slurmd's contexts count.
  const auto id = lookup(environment, "SLURM_JOB_ID");
  if (id && !lookup(environment, "SLURM_SCRIPT_CONTEXT").value_or("").ends_with("_slurmd")) {
    if (!host_file.empty()) throw InputError("--hostfile cannot be used in a Slurm job, whose own nodes are used.");
    return find_slurm_job(environment, *id);
  }
  auto allocation = find_other_job(environment);
  if (!host_file.empty()) {
    allocation.nodes =
        list_of<Nodes>(hosts_in_file(read_text_file(host_file)), [](const std::string& host) { return Node{host}; });
    if (allocation.nodes.empty()) throw InputError("the host file {} names no host.", host_file.string());
  }
  if (allocation.nodes.empty()) allocation.nodes.push_back({host_name()});
  if (allocation.nodes.size() > 1 || !has(Strings{host_name(), "localhost"}, allocation.nodes.front().name))
    allocation.kind = Allocation::Kind::host_list;
  return allocation;
}

}  // namespace launchmatrix
