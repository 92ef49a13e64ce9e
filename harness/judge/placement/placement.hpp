#pragma once

#include "results/record/finding.hpp"
#include "results/record/launch.hpp"
#include "results/record/rank.hpp"

namespace launchmatrix {

/// Findings for ranks that were not placed as `launch` asked, one for each cause. Empty when they were.
/// `nodes` is what is known of the launch's nodes, and may be empty.
Findings judge_placement(const Launch& launch, const Nodes& nodes, const RankRecords& ranks);

/// "rank 3 on n2".
std::string name_of(const Rank& rank);

}  // namespace launchmatrix
