#pragma once

#include "harness/run/launch_queue.hpp"
#include "harness/run/run_loop.hpp"

namespace launchmatrix {

/// Runs all that the run lacks and settles its doubts, with real launches. `compare` is as for `settle_doubts`.
Stop complete_run(const RunState& state, const std::function<void()>& compare);

}  // namespace launchmatrix
