#pragma once

#include "harness/plan/loaded_matrix.hpp"
#include "launchers/batch/batch_system.hpp"

namespace launchmatrix {

/// `sweep` must have chosen its cells.
JobNeeds needs_of(const LoadedMatrix& loaded, const Sweep& sweep);
/// For the built-in matrix, whose cells are known only in the job.
JobNeeds built_in_needs(const MatrixOptions& options, const Sweep& sweep);

}  // namespace launchmatrix
