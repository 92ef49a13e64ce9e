#pragma once

#include <list>
#include <set>

#include "harness/execution/cell_runner.hpp"
#include "harness/execution/launch_context.hpp"
#include "harness/plan/planner.hpp"
#include "harness/run/run_loop.hpp"
#include "results/store/run_folder.hpp"
#include "support/interrupt.hpp"

namespace launchmatrix {

/// What one queue of a run hands to the next.
struct QueueMemory {
  /// Nodes of a launch that hung, stalled or may have lost a node. Slurm keeps a step's resources until all of its
  /// nodes have confirmed its end, which a dead node never does, so later steps there must overlap it.
  std::set<std::size_t> held;
  double sustain_s = 0;  ///< for how long each launch of a burn-in repeats its timings
};

/// A run that is under way.
struct RunState {
  const LaunchContext& context;
  const Matrix& matrix;
  const Planner& planner;
  const std::vector<Cell>& cells;  ///< in the order in which to start them
  const RunFolder& folder;
  Run& run;
  Clock::time_point finish_by = Clock::time_point::max();  ///< no launch starts that is expected to end later
  std::function<decltype(run_cell)> launch = run_cell;     ///< unit tests replace it
  std::shared_ptr<QueueMemory> memory = std::make_shared<QueueMemory>();
};

/// One launch of a cell.
struct QueuedLaunch {
  std::size_t cell = 0;  ///< the index in `RunState::cells`
  std::string id;        ///< the cell's id; in a sweep, with the names of its nodes
  int round = 1;
  bool retry = false;
  NodeIndices nodes;  ///< required in a sweep; otherwise preferred
};

/// Runs the launches of `queue` concurrently on disjoint nodes other than `avoided`, and adds each to the run and its
/// folder as it finishes. After a hang or a stalled start, further sweep launches on exactly those nodes are dropped,
/// for the sweep to plan again. Returns why it stopped early, or nothing.
Stop run_queue(const RunState& state, std::list<QueuedLaunch> queue, const std::set<std::size_t>& avoided = {});

/// Makes the run's missing launches, and then retries its suspect results. `compare` is as for `settle_doubts`.
Stop complete_run(const RunState& state, const std::function<void()>& compare);

}  // namespace launchmatrix
