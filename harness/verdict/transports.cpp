#include "harness/verdict/transports.hpp"

#include <fmt/format.h>

#include "results/acceptance/links.hpp"

namespace launchmatrix {
namespace {

std::string setting_of(const Launch& launch, const char* variable) {
  return to_lower(lookup(launch.variables, variable).value_or(""));
}

bool switches_on(const Launch& launch, const char* variable) {
  return parse_int(setting_of(launch, variable)).value_or(0) != 0;
}

bool has_active_rdma(const Node* node) {
  return node != nullptr && std::ranges::any_of(node->rdma_ports, &RdmaPort::active);
}

}  // namespace

Findings judge_transports(const Launch& launch, const Nodes& nodes, const RankRecords& ranks,
                          const Strings& transports) {
  const auto hosts = gpus_by_host(pointers_to(ranks));
  const auto by_host = index_by_host(nodes);
  Findings findings;

  const bool asked_for_sockets = switches_on(launch, "NCCL_IB_DISABLE") || setting_of(launch, "NCCL_NET") == "socket";
  if (has(transports, "NET/Socket") && hosts.size() > 1 && !asked_for_sockets &&
      std::ranges::all_of(hosts, [&](const auto& host) { return has_active_rdma(node_at(by_host, host.first)); })) {
    const Node& node = *node_at(by_host, hosts.begin()->first);
    findings.push_back(
        make_finding("sockets-despite-rdma",
                     fmt::format("NCCL used NET/Socket, and each node has an active RDMA port, such as {} on {}.",
                                 std::ranges::find_if(node.rdma_ports, &RdmaPort::active)->name, node.host),
                     Confidence::certain, Severity::warning));
  }

  const bool asked_for_staging = launch.nccl_transport == "network" || switches_on(launch, "NCCL_P2P_DISABLE") ||
                                 has(Strings{"loc", "0"}, setting_of(launch, "NCCL_P2P_LEVEL"));
  // Between nodes the network is the right way, and one pair of GPUs without NVLink may be why there is SHM.
  const auto staged = std::ranges::find_if(transports, [&](const std::string& transport) {
    return transport == "SHM" || (transport.starts_with("NET") && hosts.size() == 1);
  });
  if (staged != transports.end() && !asked_for_staging && all_are_nvlink_peers(hosts, by_host)) {
    findings.push_back(
        make_finding("host-staging-despite-nvlink",
                     fmt::format("NCCL used {}, and NVLink joins the ranks' GPUs on {}{}.", *staged,
                                 hosts.begin()->first, hosts.size() > 1 ? " and on each other node" : ""),
                     Confidence::certain, Severity::warning));
  }
  return findings;
}

}  // namespace launchmatrix
