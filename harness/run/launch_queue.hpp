#pragma once

#include <list>
#include <set>

#include "harness/execution/cell_runner.hpp"
#include "harness/execution/launch_context.hpp"
#include "harness/plan/planner.hpp"
#include "results/store/run_folder.hpp"
#include "support/interrupt.hpp"

namespace launchmatrix {

/// A run that is under way.
struct RunState {
  const LaunchContext& context;
  const Matrix& matrix;
  const Planner& planner;
  const std::vector<Cell>& cells;  ///< in the order in which to start them
  const RunFolder& folder;
  Run& run;
  Clock::time_point finish_by = Clock::time_point::max();  ///< no launch starts that looks like ending later
  std::function<decltype(run_cell)> launch = run_cell;     ///< unit tests replace it
};

/// One launch of a cell.
struct QueuedLaunch {
  std::size_t cell = 0;  ///< its place in `Running::cells`
  std::string id;        ///< the cell's; or, in a sweep, the one that names its nodes
  int round = 1;
  bool retry = false;
  NodeIndices nodes;  ///< the only ones for a sweep's turn; for any other, those that it should have
};

/// Runs `queue` side by side on disjoint nodes other than `avoided`, and adds each to the run and its folder as it
/// finishes. After a hang or a stalled start in a sweep's turn, the other turns on exactly those nodes are left out,
/// for the sweep to reconsider. Returns why it stopped early, or nothing.
Stop run_queue(const RunState& state, std::list<QueuedLaunch> queue, const std::set<std::size_t>& avoided = {});

}  // namespace launchmatrix
