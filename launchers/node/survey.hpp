#pragma once

#include "results/record/machine.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/index_set.hpp"

struct hwloc_topology;

namespace launchmatrix {

/// Asks `worker` for its libraries and, if `gpus`, for the GPUs that it sees under `environment` without MPS.
/// A worker that cannot run gives no software, and its error as the GPU error.
WorkerInfo ask_worker(const fs::path& worker, Environment environment, bool gpus, bool ceilings = false);

/// Adds to `node` the cores, sockets and NUMA nodes among `cpus`, and to its GPUs the CPUs that are local to them.
void add_topology(Node& node, hwloc_topology* topology, const IndexSet& cpus);

/// The ports of InfiniBand, RoCE, EFA and Slingshot adapters, from a folder like /sys/class.
std::vector<RdmaPort> find_rdma_ports(const fs::path& classes);

/// Describes this node, limited to the CPUs and GPUs that the process may use. The caller sets `name`.
Node survey_this_node(const fs::path& worker, const Environment& environment, bool gpus);

/// Files in an attempt's folder that describe a host.
fs::path node_file(const fs::path& folder, const std::string& host);
void write_node_file(const fs::path& folder, const Node& node);
Node read_node_file(const fs::path& file);

}  // namespace launchmatrix
