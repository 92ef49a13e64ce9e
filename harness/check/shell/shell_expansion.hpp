#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/check/shell/shell_variables.hpp"

namespace launchmatrix {

// Both remove quotes and expand ~, $NAME, ${NAME}, ${NAME:-default} and $((arithmetic)).
// Every other expansion becomes an unknown part (see unknown_text.hpp). Nothing is run, and no file is looked at.

/// The arguments that one word of a command gives.
Strings expand_word(std::string_view word, const ShellVariables& variables);

/// The value that the right side of an assignment gives.
std::string expand_value(std::string_view word, const ShellVariables& variables);

/// The value of an expression of decimal integers, variable names, + - * / % and brackets; nothing for any other.
std::optional<int> shell_arithmetic(std::string_view expression, const ShellVariables& variables);

}  // namespace launchmatrix
