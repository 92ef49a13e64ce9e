#pragma once

// Decides what a run launches next, until nothing is left or in doubt. Each function returns why it stopped early, or
// nothing.

#include <functional>

#include "results/sweep/next_round.hpp"

namespace launchmatrix {

/// Makes the launches, and adds them to the run.
class LaunchDriver {
 public:
  virtual ~LaunchDriver() = default;

  /// The names of the nodes that can be launched on.
  virtual Strings nodes() const = 0;
  virtual std::string launch_trials(const std::vector<Trial>& trials) = 0;
  /// The rounds that the run lacks of the cells that it does not sweep.
  virtual std::string launch_planned_cells() = 0;
  /// The finished cells `ids` once more, as retries, each on the nodes that it last had.
  virtual std::string launch_again(const std::set<std::string>& ids) = 0;
  virtual void store_header() = 0;
};

/// Runs all that the run lacks: its sweep, its other cells, and more rounds of both until its duration is over.
std::string run_rounds(Run& run, LaunchDriver& driver);

/// Launches again what a limit, the baseline or a burn-in is in doubt about, and lets the sweep trace what that shows.
/// `compare` brings the run's comparison with its baseline up to date. If the rounds were `stopped` by more than a lack
/// of time, nothing is launched.
std::string settle_doubts(Run& run, LaunchDriver& driver, const std::function<void()>& compare, std::string stopped);

}  // namespace launchmatrix
