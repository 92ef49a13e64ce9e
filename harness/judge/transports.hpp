#pragma once

#include "results/record/finding.hpp"
#include "results/record/launch.hpp"
#include "results/record/rank.hpp"

namespace launchmatrix {

/// Warns if NCCL's `transports` bypass the RDMA ports or the NVLink of the ranks' nodes, unless `launch` asked for
/// that.
Findings judge_transports(const Launch& launch, const Nodes& nodes, const RankRecords& ranks,
                          const Strings& transports);

}  // namespace launchmatrix
