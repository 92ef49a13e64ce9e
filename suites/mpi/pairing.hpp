#pragma once

#include <vector>

namespace launchmatrix {

/// One rank's part in one phase of point-to-point traffic.
struct Partner {
  int rank = -1;       ///< -1 if idle in this phase
  bool leads = false;  ///< sends first
};

/// The partner of `rank` in each phase, given the ranks of every node. Within a node, neighbouring ranks pair up;
/// across nodes, equal local ranks of neighbouring nodes do. A rank that is left over pairs with the first of its group
/// in a second phase. All ranks get the same number of phases.
std::vector<Partner> partners_of(int rank, const std::vector<std::vector<int>>& nodes, bool across_nodes);

}  // namespace launchmatrix
