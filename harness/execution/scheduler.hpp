#pragma once

#include "harness/execution/attempt.hpp"
#include "harness/planner.hpp"
#include "results/run_folder.hpp"

namespace launchmatrix {

/// A run that is under way.
struct Running {
  const Venue& venue;
  const Matrix& matrix;
  const Planner& planner;
  const std::vector<Cell>& cells;  ///< in the order in which to start them
  const RunFolder& folder;
  Run& run;
};

// Both run cells side by side on disjoint nodes, and add each to the run and its folder as it finishes.
// They return why they stopped early, or nothing.

/// Runs the rounds that the run lacks.
std::string run_cells(const Running& running);
/// Launches the finished cells `ids` once more, as retries, each on the nodes that it last had.
std::string run_again(const Running& running, const Strings& ids);

}  // namespace launchmatrix
