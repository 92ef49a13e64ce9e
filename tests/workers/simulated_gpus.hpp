#pragma once

#include "suites/worker/platform.hpp"

namespace launchmatrix {

/// Adds simulated GPUs to `platform`: the files nvidia0, nvidia1, ... in `folder`, in host memory. They obey the real
/// mask and the real device cgroup, and cover placement and peer access only. A file "lost-HOST-N" there takes one
/// away, and "ipc-crashes" makes sharing memory crash. Their simulated monitor finds them healthy, unless `folder` has:
///
/// - health.json: the readings before and after
/// - ceilings.json: the ceilings of each
/// - a folder users-N: the processes of GPU N, one file named for each, to which its ranks add themselves
/// - other-namespace: the monitor then gives those processes other numbers
/// - monitor-hangs
void simulate_gpus(Platform& platform, const fs::path& folder);

}  // namespace launchmatrix
