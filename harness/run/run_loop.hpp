#pragma once

// Decides what a run launches next, until no launch is missing and no result is suspect. Each function returns why it
// stopped early, or nothing.

#include <functional>
#include <span>

#include "harness/run/sweep_planner.hpp"
#include "support/interrupt.hpp"
#include "support/units.hpp"

namespace launchmatrix {

/// Makes the launches, and adds them to the run.
class LaunchDriver {
 public:
  virtual ~LaunchDriver() = default;

  /// The names of the nodes that can be launched on.
  virtual Strings nodes() const = 0;
  virtual Stop launch_sweep_round(const std::vector<SweepLaunch>& trials) = 0;
  /// Launches the missing rounds of the cells that are not swept.
  virtual Stop launch_planned_cells() = 0;
  /// Launches the finished cells `ids` again as retries, each on the nodes of its last launch.
  virtual Stop launch_again(const std::set<std::string>& ids) = 0;
  virtual void store_header() = 0;
  /// Called between the rounds of a burn-in, with the launches of the round that has ended.
  virtual void pace(std::span<const CellRecord> /*round*/) {}
};

/// Runs the run's sweep and its other cells, and more rounds of both until a burn-in's duration is over.
Stop run_rounds(Run& run, LaunchDriver& driver);

/// Retries the cells that a limit, the baseline or a burn-in marks as suspect, and lets the sweep trace the results to
/// nodes. `compare` updates the run's comparison with its baseline. If the rounds were `stopped` for another reason
/// than time, nothing is launched.
Stop settle_doubts(Run& run, LaunchDriver& driver, const std::function<void()>& compare, Stop stopped);

/// `run_part` launches the cells that can end by the time that it is given, measures its suspects again, and returns
/// why it stopped early. It first gets four fifths of the time up to `stop_at`, and then what is left if it needs more.
Stop with_time_for_suspects(Clock::time_point stop_at, const std::function<Stop(Clock::time_point)>& run_part);

}  // namespace launchmatrix
