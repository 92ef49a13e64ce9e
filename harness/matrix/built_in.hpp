#pragma once

#include "launchers/batch/allocation.hpp"

namespace launchmatrix {

/// The built-in matrix for `nodes`, as a commented file.
std::string built_in_matrix(const Allocation& allocation, const Nodes& nodes, bool has_mpirun, bool host_only);

}  // namespace launchmatrix
