#pragma once

// Chooses what the scheduler launches outside a sweep's rounds. Both keep off the nodes that a sweep has given up, and
// return why they stopped early, or nothing.

#include "harness/execution/scheduler.hpp"

namespace launchmatrix {

/// Runs the rounds that the run lacks of the cells that it does not sweep.
std::string run_cells(const Running& running);

/// Launches the finished cells `ids` once more, as retries, each on the nodes that it last had.
std::string run_again(const Running& running, const Strings& ids);

}  // namespace launchmatrix
