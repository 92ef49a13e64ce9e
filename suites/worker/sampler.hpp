#pragma once

#include "suites/worker/suite.hpp"

namespace launchmatrix {

/// Times `measurement` until its interval is tight or its time is spent, then verifies its data. Collective:
/// every count and every decision to stop comes from figures that all ranks share.
Point sample(Context& context, const Measurement& measurement, const std::string& benchmark, std::size_t bytes);

}  // namespace launchmatrix
