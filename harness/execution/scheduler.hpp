#pragma once

#include "harness/execution/attempt.hpp"
#include "harness/planner.hpp"
#include "results/run_folder.hpp"

namespace launchmatrix {

/// Runs the rounds of `cells` that `run` lacks, side by side on disjoint nodes, and adds each to `run` and `folder`
/// as it finishes. Returns why it stopped early, or nothing.
std::string run_cells(const Venue& venue, const Matrix& matrix, const Planner& planner, const std::vector<Cell>& cells,
                      const RunFolder& folder, Run& run);

}  // namespace launchmatrix
