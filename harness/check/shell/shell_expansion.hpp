#pragma once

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

}  // namespace launchmatrix
