#include "results/record/machine.hpp"

#include <ranges>

#include "support/index_set.hpp"

namespace launchmatrix {
namespace {

IndexSet groups_touched(const Strings& groups, const std::string& cpus) {
  const auto wanted = parse_indices(cpus);
  IndexSet touched;
  for (const auto& [i, group] : std::views::enumerate(groups)) {
    if (intersects(group, wanted)) touched.insert(static_cast<int>(i));
  }
  return touched;
}

}  // namespace

std::uint64_t new_ecc_errors(const GpuHealth& before, const GpuHealth& after) {
  if (!before.uncorrected_ecc || !after.uncorrected_ecc) return 0;
  return *after.uncorrected_ecc - std::min(*before.uncorrected_ecc, *after.uncorrected_ecc);
}

int working_width(const GpuHealth& before, const GpuHealth& after) {
  return std::max(before.pcie_width, after.pcie_width);
}

const Node* find_host(const Nodes& nodes, const std::string& host) {
  const auto found = std::ranges::find(nodes, host, &Node::host);
  return found == nodes.end() ? nullptr : &*found;
}

int count_cores(const Node* node, const std::string& cpus) {
  const bool known = node != nullptr && !node->core_cpus.empty();
  return static_cast<int>((known ? groups_touched(node->core_cpus, cpus) : parse_indices(cpus)).size());
}

std::string numa_nodes_of(const Node& node, const std::string& cpus) {
  return format_indices(groups_touched(node.numa_cpus, cpus));
}

Strings uuids_of(const std::vector<Gpu>& gpus) { return list_of(gpus, &Gpu::uuid); }

}  // namespace launchmatrix
