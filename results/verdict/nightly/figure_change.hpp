#pragma once

#include "results/verdict/nightly/night.hpp"

namespace launchmatrix {

/// What all figures of a night are judged with.
struct NightContext {
  std::size_t figures = 0;
  double spike_share = 0;     ///< how often the figures of other cells had a spike on earlier nights
  bool one_baseline = false;  ///< a run that the user named, and not the history
  bool finished = false;      ///< nothing can be measured again
};

/// Compares tonight's launches of one figure with its baseline, and sets `kind`, `time_ratio`, `wants_launch` and
/// `detail`. The caller replaces "{}" in the detail with where the figure was measured.
Change change_of(const LaunchedFigure& launched, const SeriesBaseline& baseline, const NightContext& night);

}  // namespace launchmatrix
