#pragma once

#include "results/verdict/nightly/history.hpp"

namespace launchmatrix {

/// Puts in the run's header how it stands against one `baseline` night of `history`, or else against all of it.
/// A change says whether it wants another launch.
void compare_night(const History& history, std::optional<int> baseline, Run& run);

/// The same for a run of which nothing can be measured again. It lists the unchanged figures too.
Nightly compare_finished(const History& history, std::optional<int> baseline, Run run);

}  // namespace launchmatrix
