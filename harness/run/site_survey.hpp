#pragma once

#include "harness/execution/launch_context.hpp"
#include "harness/plan/loaded_matrix.hpp"
#include "harness/plan/site.hpp"

namespace launchmatrix {

/// Surveys every node with each stack that has a working launcher.
void survey_stacks(const LaunchContext& context, Site& site, const LoadedMatrix& loaded);

/// Findings about the surveyed nodes and the environment. An error fails the run even if no cell runs on that node.
Findings site_findings(const Site& site, const LoadedMatrix& loaded);

/// Notes in `sweep` the listed nodes that `site` lacks, and those of its nodes that the survey found unfit.
void note_unfit_nodes(Sweep& sweep, const Site& site, bool gpus);

RunHeader new_run_header(const Matrix& matrix, Strings planned);

/// Adds the job, nodes and stacks of `site`, and `findings` about them. A resumed run keeps those that it had.
void add_site(RunHeader& header, const Site& site, const Findings& findings);

}  // namespace launchmatrix
