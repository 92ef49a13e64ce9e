#pragma once

#include "harness/plan/loaded_matrix.hpp"
#include "harness/plan/step.hpp"
#include "launchers/batch/batch_system.hpp"

namespace launchmatrix {

struct Estimate {
  double expected_s = 0;
  double worst_s = 0;  ///< if every suite hangs
};

/// For one round of the cell whose jobs are `steps`.
Estimate estimate_cell(const Matrix& matrix, const std::vector<Step>& steps);

/// The estimate for `rounds` rounds, or for a burn-in that repeats the round for `duration_s`.
Estimate estimate_rounds(const Estimate& round, int rounds, double duration_s);

/// `sweep` must have chosen its cells.
JobNeeds needs_of(const LoadedMatrix& loaded, const Sweep& sweep);
/// For the built-in matrix, whose cells are known only in the job.
JobNeeds built_in_needs(const MatrixOptions& options, const Sweep& sweep);

}  // namespace launchmatrix
