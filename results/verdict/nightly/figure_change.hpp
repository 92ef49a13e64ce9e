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

/// How tonight's launches of one figure stand against its baseline. It sets the kind, the ratio, the wish for another
/// launch, and the figures of the detail. "{}" in the detail is the place for where the figure was measured.
Change change_of(const LaunchedFigure& launched, const SeriesBaseline& baseline, const NightContext& night);

}  // namespace launchmatrix
