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
  std::string near_cpus;  ///< the CPUs local to this GPU; empty where hwloc does not know
};

/// What a GPU's memory and links can do at best. Zero stands for unknown, and a rate is for one direction.
struct GpuCeilings {
  double memory_gb_per_s = 0;  ///< bytes read plus bytes written
  std::uint64_t l2_bytes = 0;
  int pcie_generation = 0;
  int pcie_width = 0;
  double nvlink_gb_per_s = 0;  ///< to one peer
  /// Among the GPUs that the survey saw, by UUID. Nothing if that could not be read.
  std::optional<Strings> nvlink_peers;
};

/// A GPU's state at one moment. What the driver does not tell is zero or nothing.
struct GpuHealth {
  std::string error;                           ///< why nothing was read
  bool timed_out = false;                      ///< the reason is that the driver did not answer
  std::optional<std::uint64_t> corrected_ecc;  ///< errors since the driver was loaded
  std::optional<std::uint64_t> uncorrected_ecc;
  Strings held_back_by;                     ///< the active throttle reasons, from those below
  std::optional<std::uint64_t> too_hot_ms;  ///< the total time of thermal throttling so far
  int clock_mhz = 0;
  int pcie_width = 0;
  int pcie_full_width = 0;
  std::optional<std::vector<int>> processes;  ///< as the driver numbers them, which may be in another PID namespace
};

inline constexpr const char* by_heat = "heat";
inline constexpr const char* by_power_brake = "the power brake";
inline constexpr const char* by_hardware = "a hardware slowdown";
inline constexpr const char* by_power_cap = "the power cap";

/// Zero also where they were not read, or the driver was loaded again in between.
std::uint64_t new_ecc_errors(const GpuHealth& before, const GpuHealth& after);
/// The wider of the two, since a link may be narrow while it idles.
int working_width(const GpuHealth& before, const GpuHealth& after);

struct RdmaPort {
  std::string name;  ///< "mlx5_0:1"
  bool active = false;
};

/// What a worker says of itself without starting MPI.
struct WorkerInfo {
  std::map<std::string, std::string> software;  ///< versions, by "mpi", "cuda", "driver" and "nccl"
  std::vector<Gpu> gpus;
  std::string gpu_error;        ///< why `gpus` is empty
  std::string gpu_error_cause;  ///< empty where the text has to be diagnosed
  bool simulated = false;
  std::map<std::string, GpuCeilings> ceilings;  ///< by UUID, in a survey only
  Strings mig_instances;  ///< with the whole GPUs beside them, if there is no mask; CUDA shows only one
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
  std::string cpu_model;
  std::string kernel;
  WorkerInfo worker;
  std::vector<RdmaPort> rdma_ports;
};

using Nodes = std::vector<Node>;
using NodeIndices = std::vector<std::size_t>;

/// Whether the launcher's mask for the survey named fewer GPUs than the job holds on the node.
inline bool has_short_mask(const Node& node) {
  return node.given_devices && std::ssize(split(*node.given_devices, ',')) < node.gpu_count;
}

/// The node whose `host` this is, or null.
const Node* find_host(const Nodes& nodes, const std::string& host);

/// The cores that the CPU list `cpus` touches. Each CPU counts as a core on a node that was not surveyed.
int count_cores(const Node* node, const std::string& cpus);
/// The NUMA nodes that `cpus` touches, as a list.
std::string numa_nodes_of(const Node& node, const std::string& cpus);

Strings uuids_of(const std::vector<Gpu>& gpus);
/// The start of a UUID: enough to tell GPUs apart, and valid in a mask.
inline std::string short_uuid(const std::string& uuid) { return uuid.substr(0, 12); }

inline bool is_mig_instance(std::string_view uuid) { return uuid.starts_with("MIG-"); }

}  // namespace launchmatrix
