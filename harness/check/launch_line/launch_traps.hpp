#pragma once

#include "harness/check/launch_line/launch_line.hpp"
#include "results/record/finding.hpp"
#include "support/environment.hpp"

namespace launchmatrix {

/// Warnings and notes for what is known to go wrong with such a line. Misspelt variables are not among them.
Findings launch_traps(const LaunchLine& line, const Environment& environment);

/// Warnings and notes for two launches that run at the same time.
Findings concurrency_traps(const LaunchLine& first, const LaunchLine& second);

/// A warning under `cause`, with a fix of its own.
Finding make_trap(CauseId cause, std::string evidence, std::string fix, Confidence confidence = Confidence::likely);

/// A warning for each variable whose name looks like a misspelling of CUDA_VISIBLE_DEVICES.
Findings misspelt_variables(const Environment& environment);

}  // namespace launchmatrix
