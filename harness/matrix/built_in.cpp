#include <fmt/ranges.h>

#include <set>

#include "harness/matrix/matrix.hpp"
#include "results/record/workload.hpp"

namespace launchmatrix {
namespace {

std::string yaml_counts(const std::set<int>& counts) { return fmt::format("[{}]", fmt::join(counts, ", ")); }

/// The GPUs and tasks that the smallest node of the allocation can hold.
struct Resources {
  Resources(const Allocation& allocation, const Nodes& nodes)
      : gpus(std::max(std::ranges::min(nodes, {}, &Node::gpu_count).gpu_count, 1)),
        // Steps cannot have more tasks than CPUs. Elsewhere two ranks can share a core.
        max_tasks(std::max(std::ranges::min(nodes, {}, &Node::cpus).cpus, allocation.grants_cpus ? 1 : 2)) {}

  int gpus;
  int max_tasks;
};

std::string gpu_blocks(const Allocation& allocation, const Resources& node, const std::set<int>& sharing) {
  std::string text;
  if (!sharing.empty()) {
    text += fmt::format(
        "  # NCCL refuses ranks that share a GPU, unless they go through its network path.\n"
        "  - tasks_per_node: {}\n    mps: [off, on]\n    nccl_transport: network\n    cpu_bind: none\n",
        yaml_counts(sharing));
  }
  const int full = std::min(node.gpus, node.max_tasks);
  text += fmt::format(
      "  # CUDA_VISIBLE_DEVICES set in each rank, under the launcher's own CPU binding.\n"
      "  - tasks_per_node: {}\n    mask: [per-rank, reversed]\n",
      full);
  if (allocation.manages_gpus && full > 1) {
    text += fmt::format(
        "  # Slurm's per-task binding, with and without its isolation.\n"
        "  - tasks_per_node: {}\n    gpus_per_task: 1\n    gpu_bind: [default, none]\n",
        full);
  }
  return text;
}

std::string expected_failures(const Allocation& allocation, const Nodes& nodes, const std::set<int>& sharing) {
  std::string text;
  if (!sharing.empty()) {
    text += fmt::format("  - {{tasks_per_node: {}, nccl_transport: auto, suite: nccl, cause: ranks-share-one-gpu}}\n",
                        yaml_counts(sharing));
    if (const auto& gpus = nodes.front().worker.gpus;
        !gpus.empty() && gpus.front().compute_mode == "exclusive-process") {
      text += fmt::format("  - {{tasks_per_node: {}, mps: off, cause: exclusive-mode-busy}}\n", yaml_counts(sharing));
    }
  }
  if (const auto& gpus = nodes.front().worker.gpus; !gpus.empty() && is_mig_instance(gpus.front().uuid))
    text += "  - {suite: [ipc, nccl], cause: mig-limits}\n";
  constexpr int max_peers_without_nvswitch = 8;
  if (nodes.front().gpu_count > max_peers_without_nvswitch + 1) text += "  - {suite: ipc, cause: too-many-peers}\n";
  if (allocation.manages_gpus) {
    text +=
        "  - {launcher: srun, gpus_per_task: 1, gpu_bind: default, suite: [ipc, nccl, mpi], cause: "
        "ipc-cgroup-isolation}\n"
        "  - {launcher: srun, gpu_bind: none, cause: gpu-outside-job}\n";
  }
  return text.empty() ? ""
                      : "\n# Failures by design. They are shown, and do not change the exit code.\nexpect:\n" + text;
}

}  // namespace

std::string built_in_matrix(const Allocation& allocation, const Nodes& nodes, bool has_mpirun, bool host_only) {
  const Resources node(allocation, nodes);
  auto tasks = host_only ? std::set{1, 2, 4} : std::set{1, 2, 4, node.gpus, 2 * node.gpus};
  std::erase_if(tasks, [&](int count) { return count > node.max_tasks; });
  auto sharing = tasks;
  std::erase_if(sharing, [&](int count) { return count <= node.gpus; });
  const auto launchers = has_mpirun && !allocation.step_launcher.empty()
                             ? fmt::format("[{}, mpirun]", allocation.step_launcher)
                             : allocation.default_launcher();
  auto suites = suite_names();
  std::erase_if(suites, [&](const std::string& suite) { return host_only && !runs_on_host(suite); });
  const auto* memory = host_only ? "    memory: host\n" : "";

  auto text = fmt::format(
      "# A matrix for {} with {}{}. Check it with `launchmatrix plan FILE`.\n"
      "name: built-in\n"
      "suites: [{}]\n"
      "sizes: [8B, 1KiB, 32KiB, 1MiB, {}]  # or a doubling range: 8B..64MiB\n"
      "timeout: 60s  # for each launch\n\n"
      "# Each block is a cross product of its axes.\n"
      "matrix:\n"
      "  # {}\n"
      "  - launcher: {}\n    tasks_per_node: {}\n{}    cpu_bind: {}\n",
      count_of(nodes.size(), "node"), count_of(nodes.front().cores, "core"),
      host_only ? ", in host memory" : " and " + count_of(node.gpus, "GPU"), join(suites, ", "),
      host_only ? "4MiB" : "16MiB",
      host_only ? "Ranks under the launcher's own CPU binding, and unbound."
                : "Every rank sees every GPU. More ranks than GPUs share them, which is where MPS matters.",
      launchers, yaml_counts(tasks), host_only ? memory : "    mps: [off, on]\n",
      host_only ? "[default, none]" : "none");
  if (!host_only) text += gpu_blocks(allocation, node, sharing);
  if (nodes.size() > 1) {
    text += fmt::format(
        "  # Across nodes.\n  - launcher: {}\n    nodes: {}\n    tasks_per_node: {}\n{}    cpu_bind: none\n", launchers,
        nodes.size() > 2 ? "[2, all]" : "2", std::min(host_only ? 1 : node.gpus, node.max_tasks), memory);
  }
  return host_only ? text : text + expected_failures(allocation, nodes, sharing);
}

}  // namespace launchmatrix
