#include <cstdio>

#include "harness/commands/command_line.hpp"
#include "support/error.hpp"

int main(int argc, char** argv) {
  try {
    const int code = launchmatrix::run_command_line(argc, argv);
    if (std::fflush(stdout) != 0) launchmatrix::throw_errno("cannot write the output");
    return code;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "launchmatrix: %s\n", error.what());
    return dynamic_cast<const launchmatrix::InputError*>(&error) != nullptr ? 2 : 3;
  }
}
