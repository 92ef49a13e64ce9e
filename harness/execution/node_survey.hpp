#pragma once

#include "harness/execution/launch_context.hpp"

namespace launchmatrix {

/// Looks at every node with the worker of `stack`, through `launcher` unless this is a Slurm job.
/// One that does not answer goes into the stack's `trouble`, and keeps no other from being looked at.
/// Throws InputError if half of the nodes cannot see the venue's folder.
void survey_nodes(const LaunchContext& context, Stack& stack, const std::string& launcher, bool gpus);

}  // namespace launchmatrix
