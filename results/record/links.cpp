#include "results/record/links.hpp"

#include <set>

#include "results/record/workload.hpp"

namespace launchmatrix {
namespace {

/// Empty if the survey could not tell.
std::string link_between_gpus(const Node& node) {
  std::string kind;
  for (const auto& entry : node.worker.ceilings) {
    const auto& peers = entry.second.nvlink_peers;
    if (peers && !peers->empty()) return "NVLink";
    if (peers) kind = "PCIe";
  }
  return kind;
}

}  // namespace

NodesByHost index_by_host(const Nodes& nodes) {
  NodesByHost index;
  for (const auto& node : nodes) {
    if (!node.host.empty()) index.emplace(node.host, &node);
  }
  return index;
}

const Node* node_at(const NodesByHost& nodes, std::string_view host) {
  const auto found = nodes.find(host);
  return found == nodes.end() ? nullptr : found->second;
}

const GpuCeilings* ceilings_of(const Node* node, const std::string& gpu) {
  if (node == nullptr) return nullptr;
  const auto found = node->worker.ceilings.find(gpu);
  return found == node->worker.ceilings.end() ? nullptr : &found->second;
}

GpusByHost gpus_by_host(const std::vector<const Rank*>& ranks) {
  GpusByHost hosts;
  for (const Rank* rank : ranks) hosts[rank->host].push_back(rank->gpu);
  return hosts;
}

bool all_are_nvlink_peers(const GpusByHost& hosts, const NodesByHost& nodes) {
  bool any = false;
  for (const auto& [host, gpus] : hosts) {
    for (std::size_t i = 1; i < gpus.size(); ++i) {
      const auto* ceilings = ceilings_of(node_at(nodes, host), gpus[i]);
      for (std::size_t other = 0; other < i; ++other) {
        if (ceilings == nullptr || !ceilings->nvlink_peers || !has(*ceilings->nvlink_peers, gpus[other])) return false;
      }
      any = true;
    }
  }
  return any;
}

bool crosses_network(const SuiteResult& result) {
  if (result.status != Status::pass) return false;
  // Multi-node NVLink joins nodes without their network adapters.
  if (result.suite == "nccl") return !has(result.labels, "P2P/MNNVL") || std::ranges::any_of(result.labels, is_network);
  return spans_nodes(result.suite) || !has(suite_names(), result.suite);
}

std::string link_kind(const CellRecord& cell, const NodesByHost& nodes) {
  const auto hosts = gpus_by_host(pointers_to(cell.ranks));
  std::set<std::string> within;
  bool all_have_rdma = true;
  for (const auto& [host, gpus] : hosts) {
    const Node* node = node_at(nodes, host);
    if (node == nullptr) return "";
    if (std::set(gpus.begin(), gpus.end()).size() > 1) within.insert(link_between_gpus(*node));
    all_have_rdma = all_have_rdma && !node->rdma_ports.empty();
  }
  if (within.contains("")) return "";
  Strings kinds(within.begin(), within.end());
  if (hosts.size() > 1) kinds.emplace_back(all_have_rdma ? "RDMA" : "Ethernet");
  return join(kinds, "+");
}

std::string canonical_transport(const std::string& label) {
  auto parts = split(label, '/');
  if (parts.size() < 2 || !is_network(label)) return label;
  const auto plugin = to_lower(parts[1]);
  if (plugin.starts_with("ibext") || plugin.starts_with("nccl rdma plugin")) parts[1] = "IB";
  if (plugin.contains("libfabric") || plugin == "ofi") parts[1] = "Libfabric";
  return join(parts, "/");
}

}  // namespace launchmatrix
