#pragma once

#include "suites/worker/monitor.hpp"

namespace launchmatrix {

/// Loads the driver's NVML. Throws Failure if it is absent, or was not built in.
std::unique_ptr<Monitor> open_nvml();

}  // namespace launchmatrix
