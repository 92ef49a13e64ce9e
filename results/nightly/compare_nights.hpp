#pragma once

#include <functional>

#include "results/nightly/history.hpp"

namespace launchmatrix {

/// Puts in the run's header how it stands against one `baseline` night of `history`, or else against all of it.
/// Cells that look worse go to `launch_again`, which adds a retry of each to `run` if it can.
void settle_night(const History& history, std::optional<int> baseline, Run& run,
                  const std::function<void(const Strings&)>& launch_again);

/// The same for a run of which nothing can be measured again. It lists the unchanged figures too.
Nightly compare_finished(const History& history, int baseline, const Run& run);

}  // namespace launchmatrix
