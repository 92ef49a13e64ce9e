#pragma once

#include "suites/worker/platform.hpp"

namespace launchmatrix {

/// Runs the workload's suites in order: each one's checks as GoogleTest cases, then its timings as Google Benchmark
/// runs. Both libraries must have read their flags. Returns whether all passed.
bool run_suites(Context& context, const Platform& platform);

}  // namespace launchmatrix
