#pragma once

#include <string>

#include "results/record/finding.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"

namespace launchmatrix {

/// `any` is for a launch that does not say, and is not a value of the axis.
enum class Mps { off, on, per_gpu, site, any };
ENUM_NAMES(Mps, "off", "on", "per-gpu", "site", "any")
enum class Memory { device, host };
ENUM_NAMES(Memory, "device", "host")
enum class NcclTransport { automatic, network };
ENUM_NAMES(NcclTransport, "auto", "network")
enum class CpuBind { unstated, none, cores, sockets };
ENUM_NAMES(CpuBind, "default", "none", "cores", "sockets")

/// What one start of a launcher asks for. A count of zero is one that was not stated.
struct Launch {
  std::string launcher;
  Strings hosts;  ///< the nodes to run on, by the scheduler's names; empty leaves the choice to the launcher
  int nodes = 0;
  int tasks = 0;
  int tasks_per_node = 0;
  int cpus_per_task = 0;
  int gpus_per_task = 0;
  int gpus_per_node = 0;
  std::string gpu_bind = "default";
  std::string mask = "inherit";  ///< applied by the shim, inside each rank
  Mps mps = Mps::off;
  std::string cpu_bind = "default";  ///< a CpuBind's name or, in a user's own line, a list such as "map_cpu:0,2"
  std::string pmi = "auto";
  NcclTransport nccl_transport = NcclTransport::automatic;
  Memory memory = Memory::device;
  /// Set around the launcher, and expected in every rank. A user's own CUDA_VISIBLE_DEVICES is one of these.
  Environment variables;

  /// Alone on its nodes, one of several `jobs`, a helper that takes nothing from the ranks, or a helper that waits for
  /// the whole of its nodes.
  enum class Sharing { alone, beside_jobs, helper, helper_alone };
  Sharing sharing = Sharing::alone;
  bool launcher_binds_gpus = false;  ///< as srun does; under other launchers the shim slices the GPUs
  bool needs_vni = false;       ///< it uses Slingshot within one node, where a step gets no network id unless it asks
  bool oversubscribed = false;  ///< more tasks than cores

  /// The causes that `expect` names for this cell. If the data is right, a sick machine then only warns.
  Strings expected_causes;

  int resource_wait_s = 10;  ///< how long to wait for resources that another step holds
  bool as_typed = false;     ///< a user's own line, which `check` runs unchanged

  bool binds_to(CpuBind binding) const { return cpu_bind == to_string(binding); }
  bool is_helper() const { return sharing == Sharing::helper || sharing == Sharing::helper_alone; }
  bool uses_gpus() const { return memory == Memory::device; }
  Severity severity_of(CauseId cause) const {
    return has(expected_causes, cause) ? Severity::warning : Severity::error;
  }
};

inline bool has_private_mps(const Launch& launch) {
  return launch.uses_gpus() && (launch.mps == Mps::on || launch.mps == Mps::per_gpu);
}

}  // namespace launchmatrix
