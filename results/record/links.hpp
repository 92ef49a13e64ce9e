#pragma once

#include <unordered_map>

#include "results/record/cell.hpp"

namespace launchmatrix {

/// It points into the nodes.
using NodesByHost = std::unordered_map<std::string_view, const Node*>;
NodesByHost index_by_host(const Nodes& nodes);
/// Null for a host that was not surveyed.
const Node* node_at(const NodesByHost& nodes, std::string_view host);
/// Null where the survey did not read them.
const GpuCeilings* ceilings_of(const Node* node, const std::string& gpu);

/// The GPU of each rank, by host. That of a rank in host memory is empty.
using GpusByHost = std::map<std::string, Strings>;
GpusByHost gpus_by_host(const std::vector<const Rank*>& ranks);

/// Whether some host has two ranks, and NVLink joins the GPUs of every two ranks of a host.
bool all_are_nvlink_peers(const GpusByHost& hosts, const NodesByHost& nodes);

/// What the nodes have to join the cell's ranks with: "NVLink" or "PCIe" between GPUs, "RDMA" or "Ethernet" between
/// nodes, or both, as in "NVLink+RDMA". Empty where it is unknown or there is no link. A port that is down, or a GPU
/// that has lost its NVLink while others keep theirs, does not change it.
std::string link_kind(const CellRecord& cell, const NodesByHost& nodes);

/// Whether a result of several nodes has sent data over the network between them. A site's own program is trusted to.
bool crosses_network(const SuiteResult& result);

/// Which kind of NCCL transport a label of the nccl suite names, if any.
inline bool is_network(const std::string& label) { return label.starts_with("NET"); }
inline bool is_within_node(const std::string& label) { return label.starts_with("P2P") || label.starts_with("SHM"); }

/// `label` with one name for each network, whatever its plugin calls itself: NET/IBext_v8/GDRDMA is NET/IB/GDRDMA, and
/// NET/AWS Libfabric is NET/Libfabric.
std::string canonical_transport(const std::string& label);

}  // namespace launchmatrix
