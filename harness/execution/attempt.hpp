#pragma once

#include "harness/execution/launch_context.hpp"
#include "harness/judge/program_output.hpp"

namespace launchmatrix {

struct Invocation {
  Step step;
  Strings program;
  fs::path log;
  fs::path working_folder;
  ProgramOutput* listener = nullptr;  ///< sees all of its output
};

/// Runs the invocations at the same time, on the same nodes and under the same MPS daemons. When this returns, or
/// throws Interrupted, nothing of them is left but their logs.
std::vector<Outcome> run_attempt(const LaunchContext& context, const std::vector<Invocation>& invocations);

}  // namespace launchmatrix
