#pragma once

#include "results/record/run.hpp"

namespace launchmatrix {

/// What in `run` contradicts the rest of it, as no run that launchmatrix wrote does. Nothing if nothing.
std::optional<std::string> damage_in(const Run& run);

}  // namespace launchmatrix
