#pragma once

#include "results/record/finding.hpp"
#include "support/environment.hpp"

namespace launchmatrix {

/// A warning for each variable that looks meant as CUDA_VISIBLE_DEVICES, which nothing reads under that name.
Findings misspelt_variables(const Environment& environment);

}  // namespace launchmatrix
