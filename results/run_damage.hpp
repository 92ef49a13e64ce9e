#pragma once

#include "results/run.hpp"

namespace launchmatrix {

/// What in `run` contradicts the rest of it, as no run that launchmatrix wrote does. Empty if nothing.
std::string damage_in(const Run& run);

}  // namespace launchmatrix
