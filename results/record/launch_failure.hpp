#pragma once

#include "results/record/cell.hpp"

namespace launchmatrix {

/// Of two causes, the one that says worse of a node: a rank that cannot be killed, then a hang, then any other.
/// Either may be null. Of equals, the first.
const Finding* worse_failure(const Finding* first, const Finding* second);

/// The gravest cause among the suites that failed and were not expected to, or null.
const Finding* unexpected_failure(const CellRecord& launch);

/// Whether the launch failed unexpectedly before any rank reported, as it does on a node whose daemon is gone.
bool failed_to_start(const CellRecord& launch);

}  // namespace launchmatrix
