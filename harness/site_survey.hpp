#pragma once

#include "harness/commands/options.hpp"
#include "harness/execution/venue.hpp"

namespace launchmatrix {

/// Looks at every node with each stack that has a working launcher.
void survey_stacks(const Venue& venue, Site& site, const LoadedMatrix& loaded);

/// What is wrong with the surveyed nodes and the environment. It fails a run even if no cell lands there.
Findings site_findings(const Site& site, const LoadedMatrix& loaded);

}  // namespace launchmatrix
