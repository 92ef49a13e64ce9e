#pragma once

#include "results/verdict/nightly/history.hpp"

namespace launchmatrix {

/// Nights of a history by their numbers, both ends included.
struct NightRange {
  int first = 0;
  int last = 0;

  bool contains(int night) const { return first <= night && night <= last; }
};

/// The nights whose results for `part` must be there tonight: the one `baseline` night, or those since it was accepted.
NightRange nights_in_force(const History& history, std::optional<int> baseline, const CellSuite& part = {});

/// What ran in those nights and has no result tonight: `not_covered` if `run` was not asked for it, else `missing`.
std::vector<Change> coverage_changes(const History& history, std::optional<int> baseline, const Run& run,
                                     const Night& tonight);

/// The names of the history's figures for bands of sizes that tonight's bands may hold, among further sizes.
Strings narrower_bands(const History& history, std::optional<int> baseline, const Night& tonight);

}  // namespace launchmatrix
