#pragma once

#include <optional>
#include <string_view>

#include "harness/check/shell/shell_variables.hpp"

namespace launchmatrix {

/// The value of an expression of decimal integers, variable names, + - * / % and brackets; nothing for any other.
std::optional<int> shell_arithmetic(std::string_view expression, const ShellVariables& variables);

}  // namespace launchmatrix
