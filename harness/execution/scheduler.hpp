#pragma once

#include <list>

#include "harness/execution/venue.hpp"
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
  Clock::time_point finish_by = Clock::time_point::max();  ///< no launch starts that looks like ending later
};

/// One launch of a cell.
struct Turn {
  std::size_t cell = 0;  ///< its place in `Running::cells`
  std::string id;        ///< the cell's; or, in a sweep, the one that names its nodes
  int round = 1;
  bool retry = false;
  NodeIndices nodes;  ///< the only ones for a sweep's turn; for any other, those that it should have
};

// All run cells side by side on disjoint nodes, and add each to the run and its folder as it finishes.
// They return why they stopped early, or nothing.

/// After a hang or a stalled start in a sweep's turn, the other turns on exactly those nodes are left out, for the
/// sweep to reconsider.
std::string run_turns(const Running& running, std::list<Turn> turns);
/// Runs the rounds that the run lacks of the cells that it does not sweep.
std::string run_cells(const Running& running);
/// Launches the finished cells `ids` once more, as retries, each on the nodes that it last had.
std::string run_again(const Running& running, const Strings& ids);

}  // namespace launchmatrix
