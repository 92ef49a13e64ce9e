#pragma once

#include "results/nightly/history.hpp"

namespace launchmatrix {

/// Nights of a history by their numbers, both ends included.
struct NightRange {
  int first = 0;
  int last = 0;

  bool contains(int night) const { return first <= night && night <= last; }
};

/// What ran within `range` and has no result tonight: `not_covered` if `run` had no room for it or was not asked
/// for it, else `missing`.
std::vector<Change> coverage_changes(const History& history, const NightRange& range, const Run& run,
                                     const Night& tonight);

}  // namespace launchmatrix
