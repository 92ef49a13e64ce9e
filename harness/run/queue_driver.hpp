#pragma once

#include "harness/run/launch_queue.hpp"
#include "harness/run/run_loop.hpp"

namespace launchmatrix {

/// Makes the run's missing launches, and then retries its suspect results. `compare` is as for `settle_doubts`.
Stop complete_run(const RunState& state, const std::function<void()>& compare);

}  // namespace launchmatrix
