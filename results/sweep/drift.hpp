#pragma once

#include "results/run.hpp"

namespace launchmatrix {

/// Compares the later launches of each cell of a burn-in, or of a run with many repeats, with its first three.
/// That needs no twin and no limit, and also shows a whole machine that slows down.
void assess_drift(const Run& run, Assessment& assessment);

}  // namespace launchmatrix
