#pragma once

#include "harness/step.hpp"

namespace launchmatrix {

struct Estimate {
  double expected_s = 0;
  double worst_s = 0;  ///< if every suite hangs
};

/// For one round of the cell whose jobs are `steps`.
Estimate estimate_cell(const Matrix& matrix, const std::vector<Step>& steps);

}  // namespace launchmatrix
