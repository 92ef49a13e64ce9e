#pragma once

#include "results/run.hpp"

namespace launchmatrix {

/// For a run with several rounds or a duration, adds how often its cells failed, and a gap if its time was cut short.
void assess_burn_in(const Run& run, Assessment& assessment);

}  // namespace launchmatrix
