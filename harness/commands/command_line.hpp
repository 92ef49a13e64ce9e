#pragma once

#include <memory>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace launchmatrix {

/// The definition of every command and option, from which the man page and the shell completion are generated.
std::shared_ptr<const CLI::App> command_line_definition();

/// Runs the command that the arguments name, and returns its exit code. Throws InputError for bad usage or input.
int run_command_line(int argc, char** argv);

}  // namespace launchmatrix
