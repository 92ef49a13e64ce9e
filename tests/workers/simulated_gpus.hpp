#pragma once

#include "suites/worker/platform.hpp"

namespace launchmatrix {

/// Adds the GPUs of the simulated machine to `platform`, in host memory, in place of CUDA. They obey the real mask and
/// the real device cgroup.
void simulate_gpus(Platform& platform);

/// The number of the GPU that this process has opened.
int opened_gpu();

}  // namespace launchmatrix
