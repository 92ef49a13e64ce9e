#pragma once

#include "harness/plan/site.hpp"

namespace launchmatrix {

RunHeader new_run_header(const Matrix& matrix, Strings planned);

/// Adds the job, nodes and stacks of `site`, and `findings` about them. A resumed run keeps those that it had.
void add_site(RunHeader& header, const Site& site, const Findings& findings);

}  // namespace launchmatrix
