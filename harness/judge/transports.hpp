#pragma once

#include "results/record/finding.hpp"
#include "results/record/launch.hpp"
#include "results/record/rank.hpp"

namespace launchmatrix {

/// Warns where NCCL's `transports` pass over the RDMA ports or NVLink of the ranks' nodes, unless `launch` asked so.
Findings judge_transports(const Launch& launch, const Nodes& nodes, const RankRecords& ranks,
                          const Strings& transports);

}  // namespace launchmatrix
