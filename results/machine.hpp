#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace launchmatrix {

struct Gpu {
  std::string uuid;
  std::string pci;
  std::string name;
  int clock_mhz = 0;
  std::uint64_t memory_bytes = 0;
  std::string compute_capability;
  std::string compute_mode;
  std::string near_cpus;  ///< the CPUs on its side of the machine; empty where hwloc does not know
};

/// What a worker says of itself without starting MPI.
struct WorkerInfo {
  std::map<std::string, std::string> software;  ///< versions, by "mpi", "cuda", "driver" and "nccl"
  std::vector<Gpu> gpus;
  std::string gpu_error;        ///< why `gpus` is empty
  std::string gpu_error_cause;  ///< empty where the text has to be diagnosed
  bool simulated = false;
};

/// The share of one node that this run may use.
struct Node {
  // What the scheduler granted. Without a scheduler, what was found.
  std::string name;
  int cpus = 0;  ///< in the unit of srun's -c
  int cores = 0;
  int gpu_count = 0;
  bool shared = false;  ///< the job holds only a part of it, so other jobs may run there

  // What a survey found there.
  std::string host;   ///< its own host name; empty if it was not surveyed
  Strings core_cpus;  ///< the CPU list of each core
  Strings numa_cpus;  ///< the CPU list of each NUMA node, by its number
  Strings socket_cpus;
  std::optional<std::string> given_devices;  ///< CUDA_VISIBLE_DEVICES as the whole share has it
  std::string kernel;
  WorkerInfo worker;
};

using Nodes = std::vector<Node>;

/// The node whose `host` this is, or null.
const Node* find_host(const Nodes& nodes, const std::string& host);

/// The cores that the CPU list `cpus` touches. Each CPU counts as a core on a node that was not surveyed.
int count_cores(const Node* node, const std::string& cpus);
/// The NUMA nodes that `cpus` touches, as a list.
std::string numa_nodes_of(const Node& node, const std::string& cpus);

Strings uuids_of(const std::vector<Gpu>& gpus);
/// The start of a UUID: enough to tell GPUs apart, and valid in a mask.
inline std::string short_uuid(const std::string& uuid) { return uuid.substr(0, 12); }

}  // namespace launchmatrix
