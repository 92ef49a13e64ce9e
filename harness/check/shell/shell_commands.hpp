#pragma once

#include <string>
#include <vector>

#include "support/text.hpp"

namespace launchmatrix {

/// One simple command of a script.
struct ShellCommand {
  int line = 0;
  Strings words;          ///< as typed, quotes included; never empty
  std::string enclosure;  ///< "a loop" or the like, where the command may not run exactly once; else empty
  std::string function;   ///< the function whose body holds it
  int subshell = 0;       ///< the same for commands that share a subshell; zero in the script's own shell
  bool background = false;
};

/// The commands in the order of the text. A `for` or `select` head is one too, as it sets a variable.
/// Throws InputError, with `name` and the line, where the shell would find a syntax error in the nesting.
std::vector<ShellCommand> shell_commands(std::string_view text, const std::string& name);

}  // namespace launchmatrix
