#pragma once

#include "launchers/batch/allocation.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// The inherited variables that would change a cell's shape or binding, which `run` therefore clears.
Strings shape_variables(const Environment& environment, const Allocation& allocation);

/// The variables that select and tune the software under test: the only ones that a run records. Those whose names
/// suggest a secret are left out, and secrets in the others are hidden.
Environment software_variables(const Environment& environment);

}  // namespace launchmatrix
