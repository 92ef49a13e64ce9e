#pragma once

#include "results/record/run.hpp"

namespace launchmatrix {

/// Describes an inconsistency in `run`, which means that its files are damaged. Nothing if the run is consistent.
std::optional<std::string> damage_in(const Run& run);

}  // namespace launchmatrix
