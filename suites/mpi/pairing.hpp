#pragma once

#include <vector>

namespace launchmatrix {

/// One rank's part in one turn of point-to-point traffic.
struct Partner {
  int rank = -1;       ///< -1 sits the turn out
  bool leads = false;  ///< sends first
};

/// The turns of `rank`, given the ranks of every node. Within a node neighbours pair up; across nodes, equal local
/// ranks of neighbouring nodes. Whoever is left over meets the first of its group in a second turn, so every rank
/// that has a possible partner is measured. All ranks get the same number of turns.
std::vector<Partner> partners_of(int rank, const std::vector<std::vector<int>>& nodes, bool across_nodes);

}  // namespace launchmatrix
