#pragma once

#include "results/record/cell.hpp"

namespace launchmatrix {

/// The more severe of two causes: a rank that cannot be killed, then a hang, then any other. Either may be null. On a
/// tie, the first is returned.
const Finding* worse_failure(const Finding* first, const Finding* second);

/// The most severe cause among the suites that failed unexpectedly, or null.
const Finding* unexpected_failure(const CellRecord& launch);

/// Whether the launch failed unexpectedly before any rank reported, as it does on a node whose daemon is gone.
bool failed_to_start(const CellRecord& launch);

}  // namespace launchmatrix
