#pragma once

#include "harness/plan/step.hpp"

namespace launchmatrix {

struct Estimate {
  double expected_s = 0;
  double worst_s = 0;  ///< if every suite hangs
};

/// For one round of the cell whose jobs are `steps`.
Estimate estimate_cell(const Matrix& matrix, const std::vector<Step>& steps);

/// The estimate for `rounds` rounds, or for a burn-in that repeats the round for `duration_s`.
Estimate estimate_rounds(const Estimate& round, int rounds, double duration_s);

}  // namespace launchmatrix
