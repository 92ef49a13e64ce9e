#pragma once

#include <optional>
#include <string>

#include "results/finding.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"

namespace launchmatrix {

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
  std::string mps = "off";       ///< "any" where the launch does not say
  std::string cpu_bind = "default";
  std::string pmi = "auto";
  std::string nccl_transport = "auto";
  std::string memory = "device";
  /// Set around the launcher, and expected in every rank. A user's own CUDA_VISIBLE_DEVICES is one of these.
  Environment variables;

  /// Alone on its nodes, one of several `jobs`, or a helper that takes nothing from the ranks.
  enum class Sharing { alone, beside_jobs, helper };
  Sharing sharing = Sharing::alone;
  bool oversubscribed = false;  ///< more tasks than cores

  /// The causes that `expect` names for this cell. If the data is right, a sick machine then only warns.
  Strings expected_causes;

  int patience_s = 10;    ///< how long to wait for resources that another step holds
  bool as_typed = false;  ///< a user's own line, which `check` runs unchanged

  bool uses_gpus() const { return memory == "device"; }
  Severity severity_of(std::string_view cause) const {
    return has(expected_causes, cause) ? Severity::warning : Severity::error;
  }
};

inline bool has_private_mps(const Launch& launch) {
  return launch.uses_gpus() && (launch.mps == "on" || launch.mps == "per-gpu");
}

}  // namespace launchmatrix
