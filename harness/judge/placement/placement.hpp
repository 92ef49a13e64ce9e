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

/// The ranks of one node, in rank order.
struct NodeRanks {
  const Node* node = nullptr;  ///< null if it was not surveyed
  std::vector<const RankRecord*> ranks;
};

/// The list behind the colon of a binding such as "map_gpu:0*2,1", with its repeats written out.
Strings binding_entries(const std::string& binding);

void judge_gpus(const Launch& launch, const NodeRanks& on_node, Findings& findings);
void judge_cpus(const Launch& launch, const NodeRanks& on_node, Findings& findings);

}  // namespace launchmatrix
