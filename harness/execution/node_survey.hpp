#pragma once

#include "harness/execution/launch_context.hpp"

namespace launchmatrix {

/// Surveys every node with the worker of `stack`, through `launcher` unless this is a Slurm job.
/// A node that does not answer is recorded in the stack's `trouble`, and the other nodes are still surveyed.
/// Throws InputError if half of the nodes cannot see the context's folder.
void survey_nodes(const LaunchContext& context, Stack& stack, const std::string& launcher, bool gpus);

}  // namespace launchmatrix
