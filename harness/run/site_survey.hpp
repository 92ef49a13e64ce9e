#pragma once

#include "harness/execution/launch_context.hpp"
#include "harness/plan/loaded_matrix.hpp"

namespace launchmatrix {

/// Looks at every node with each stack that has a working launcher.
void survey_stacks(const LaunchContext& context, Site& site, const LoadedMatrix& loaded);

/// What is wrong with the surveyed nodes and the environment. It fails a run even if no cell lands there.
Findings site_findings(const Site& site, const LoadedMatrix& loaded);

/// Notes in `sweep` the listed nodes that `site` lacks, and those of its nodes that the survey found unfit.
void note_unfit_nodes(Sweep& sweep, const Site& site, bool gpus);

}  // namespace launchmatrix
