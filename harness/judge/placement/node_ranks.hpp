#pragma once

#include "harness/judge/placement/placement.hpp"

namespace launchmatrix {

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
