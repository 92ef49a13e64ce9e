#pragma once

#include <functional>
#include <memory>

#include "results/record/machine.hpp"

namespace launchmatrix {

using CeilingsByGpu = std::map<std::string, GpuCeilings>;

/// The driver's view of the GPUs, by UUID. Any call may throw or never return.
class Monitor {
 public:
  virtual ~Monitor() = default;
  virtual GpuHealth health(const std::string& gpu) const = 0;
  /// Fills in the PCIe and NVLink parts.
  virtual void add_links(CeilingsByGpu& gpus) const = 0;
  /// The UUIDs of the MIG instances that this process may use, and of the GPUs that are not split.
  virtual Strings mig_instances() const = 0;
};

using MonitorFactory = std::function<std::unique_ptr<Monitor>()>;

/// Loads the driver's NVML. Throws Failure if it is absent, or was not built in.
std::unique_ptr<Monitor> open_nvml();

}  // namespace launchmatrix
