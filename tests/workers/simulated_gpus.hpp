#pragma once

#include "suites/worker/platform.hpp"

namespace launchmatrix {

/// Adds simulated GPUs to `platform`: the files nvidia0, nvidia1, ... in `folder`, in host memory. They obey the real
/// mask and the real device cgroup, and cover placement and peer access only. A file "lost-HOST-N" there takes one
/// away.
void simulate_gpus(Platform& platform, const fs::path& folder);

}  // namespace launchmatrix
