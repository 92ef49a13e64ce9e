#pragma once

#include <string_view>

#include "harness/check/launch_line/launch_request.hpp"
#include "results/record/launch.hpp"

namespace launchmatrix {

/// What the allocation's SLURM_* variables state.
LaunchRequest inherited_request(const Environment& environment);

/// The variables through which a job with these sbatch options hands them to its steps.
Environment variables_of_options(const LauncherOptions& options);

/// `layout` with the counts that follow from the others.
RankLayout complete_layout(RankLayout layout);

/// What `line` asks for, with the allocation filling in what it leaves unsaid. Counts may be `unknown_count`.
Launch asked_launch(std::string_view launcher, const LaunchRequest& line, const Environment& environment);

}  // namespace launchmatrix
