#pragma once

#include "harness/execution/launch_context.hpp"
#include "harness/judge/program_output.hpp"

namespace launchmatrix {

struct Invocation {
  Step step;
  Strings program;
  fs::path log;
  fs::path working_folder;
  ProgramOutput* listener = nullptr;  ///< receives all of the launch's output
};

/// Runs the invocations concurrently, on the same nodes and under the same MPS daemons. On return, or when Interrupted
/// is thrown, their processes and records are gone, and only their logs are kept.
std::vector<Outcome> run_attempt(const LaunchContext& context, const std::vector<Invocation>& invocations);

}  // namespace launchmatrix
