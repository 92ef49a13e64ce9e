#pragma once

#include "harness/matrix/axes.hpp"
#include "harness/matrix/yaml_field.hpp"

namespace launchmatrix {

/// The values of the axis that `field` is named for, each once and in its canonical spelling.
Strings read_axis(const Field& field, const Matrix& matrix);
/// One size, a range, or a list of those.
Sizes read_sizes(const Field& field);
/// The built-in suites and the matrix's own programs.
Strings selectable_suites(const Matrix& matrix);

}  // namespace launchmatrix
