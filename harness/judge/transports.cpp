#include <fmt/format.h>

#include "harness/judge/judge.hpp"
#include "results/record/links.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
namespace {

std::string setting_of(const Launch& launch, const char* variable) {
  return to_lower(lookup(launch.variables, variable).value_or(""));
}

bool switches_on(const Launch& launch, const char* variable) {
  return parse_int(setting_of(launch, variable)).value_or(0) != 0;
}

/// Describes the hosts' RDMA ports. Empty unless every host has an RDMA adapter and some port is active. One node whose
/// ports are down makes all ranks fall back to sockets.
std::string rdma_evidence(const GpusByHost& hosts, const NodesByHost& nodes) {
  std::string active;
  Strings down;
  for (const auto& host : keys_of(hosts)) {
    const Node* node = node_at(nodes, host);
    if (node == nullptr || node->rdma_ports.empty()) return "";
    const auto port = std::ranges::find_if(node->rdma_ports, &RdmaPort::active);
    if (port == node->rdma_ports.end()) {
      down.push_back(host);
    } else if (active.empty()) {
      active = fmt::format("{} on {}", port->name, host);
    }
  }
  if (active.empty()) return "";
  return down.empty() ? "each node has an active RDMA port, such as " + active
                      : fmt::format("no RDMA port is active on {}, while {} is", format_host_list(down), active);
}

}  // namespace

Findings judge_transports(const Launch& launch, const Nodes& nodes, const RankRecords& ranks,
                          const Strings& transports) {
  const auto hosts = gpus_by_host(pointers_to(ranks));
  const auto by_host = index_by_host(nodes);
  Findings findings;
  const auto report = [&](CauseId cause, std::string evidence) {
    findings.push_back(make_finding(cause, std::move(evidence), Confidence::certain, launch.severity_of(cause)));
  };

  const bool asked_for_sockets = switches_on(launch, "NCCL_IB_DISABLE") || setting_of(launch, "NCCL_NET") == "socket" ||
                                 has(Strings{"tcp", "sockets"}, setting_of(launch, "FI_PROVIDER"));
  if (has(transports, "NET/Socket") && hosts.size() > 1 && !asked_for_sockets) {
    if (const auto rdma = rdma_evidence(hosts, by_host); !rdma.empty())
      report("sockets-despite-rdma", fmt::format("NCCL used NET/Socket, and {}.", rdma));
  }
  if (has(transports, to_string(Label::nvls_failed))) {
    report("fabric-manager",
           fmt::format("NCCL could not bind NVLink SHARP (NVLS) memory on {}, and went on without it.",
                       format_host_list(keys_of(hosts))));
  }
  if (const auto direct = std::ranges::find_if(transports, is_within_node);
      launch.nccl_transport == NcclTransport::network && direct != transports.end()) {
    findings.push_back(make_finding("network-bypassed",
                                    fmt::format("The cell asks for NCCL's network path, and NCCL used {}.", *direct)));
  }

  const bool asked_for_staging = launch.nccl_transport == NcclTransport::network ||
                                 switches_on(launch, "NCCL_P2P_DISABLE") ||
                                 has(Strings{"loc", "0"}, setting_of(launch, "NCCL_P2P_LEVEL"));
  // NET counts as host staging only on a single node. SHM is expected if any pair of GPUs lacks NVLink.
  const auto staged = std::ranges::find_if(transports, [&](const std::string& transport) {
    return transport == "SHM" || (transport.starts_with("NET") && hosts.size() == 1);
  });
  if (staged != transports.end() && !asked_for_staging && all_are_nvlink_peers(hosts, by_host)) {
    report("host-staging-despite-nvlink",
           fmt::format("NCCL used {}, and NVLink joins the ranks' GPUs on {}{}.", *staged, hosts.begin()->first,
                       hosts.size() > 1 ? " and on each other node" : ""));
  }
  return findings;
}

}  // namespace launchmatrix
