#pragma once

#include <array>

#include "results/record/run.hpp"

namespace launchmatrix {

/// One launch that a sweep asks for.
struct SweepLaunch {
  std::string cell;
  Strings nodes;
  int round = 1;
  bool retry = false;  ///< of a suspect, or of a good twin beside it
};

/// Decides a sweep's launches, round by round, from the run's record alone, so that a sweep can resume on any nodes.
class SweepPlanner {
 public:
  /// `present` are the nodes that can be launched on.
  explicit SweepPlanner(Strings present) : present_(std::move(present)) {}

  /// The next launches, which are also added to the run's planned ids. None when the sweep is over.
  /// Single-node cells are settled first, so that the bad nodes that they find are never paired.
  std::vector<SweepLaunch> next_round(Run& run);

 private:
  Strings present_;
  std::array<int, 2> retry_rounds_{};  ///< rounds of only retries so far, for single nodes and for pairs
};

}  // namespace launchmatrix
