#pragma once

#include "results/placement/placement.hpp"

namespace launchmatrix {

/// The ranks of one node, in rank order.
struct NodeRanks {
  const Node* node = nullptr;  ///< null if it was not surveyed
  std::vector<const RankRecord*> ranks;
};

void judge_gpus(const Launch& launch, const NodeRanks& on_node, Findings& findings);
void judge_cpus(const Launch& launch, const NodeRanks& on_node, Findings& findings);

}  // namespace launchmatrix
