#pragma once

#include "launchers/batch/allocation.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// The inherited variables that would change a cell's shape or binding, which `run` therefore clears.
Strings shape_variables(const Environment& environment, const Allocation& allocation);

/// The variables that select and tune the software under test: the only ones that a run records. Those whose names
/// suggest a secret are left out, and secrets in the others are hidden.
Environment software_variables(const Environment& environment);

/// A mask that a batch system has set, or one of UUIDs, is for this host's GPUs, and launchers would pass it to every
/// other. This moves it to a variable from which only the shims on this host restore it.
void keep_mask_on_this_host(const Allocation& allocation, Environment& environment);

}  // namespace launchmatrix
