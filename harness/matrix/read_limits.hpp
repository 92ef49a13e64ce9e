#pragma once

#include "harness/matrix/matrix.hpp"
#include "harness/matrix/yaml_field.hpp"

namespace launchmatrix {

/// What a limit's `benchmark` can be: a benchmark, or one of its series.
Strings limit_benchmarks();

/// The demands of one entry of `limits`. All the rest of `matrix` must have been read.
std::vector<Limit> read_limits(const Field& entry, const Matrix& matrix);

}  // namespace launchmatrix
