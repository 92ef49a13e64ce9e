#pragma once

#include "results/record/finding.hpp"
#include "support/environment.hpp"

namespace launchmatrix {

/// A warning for each variable whose name looks like a misspelling of CUDA_VISIBLE_DEVICES.
Findings misspelt_variables(const Environment& environment);

}  // namespace launchmatrix
