#pragma once

#include "results/verdict/sweep/swept_cell.hpp"

namespace launchmatrix {

/// The current results of a sweep. The state points into the run and the cells that it was made from.
struct SweepState {
  std::vector<SweptNode> nodes;  ///< those of the job or jobs, in their order
  std::vector<SweptCell> cells;  ///< single-node cells, pairs, and all others as one, of width 0
  /// Nodes that get no more launches: they are broken, hang or start nothing where others pass, or hold a rank that
  /// cannot be killed.
  std::set<std::size_t> lost;
  /// Nodes that get no partner: the lost ones, and those that are confirmed to be bad.
  std::set<std::size_t> unpaired;

  Strings names_of(const NodeIndices& indices) const;
};

/// What nodes must have in common to be twins, as a report says it: "64 cores".
using Traits = std::array<std::string, 6>;
Traits traits_of(const Node& node);

std::vector<SweptNode> swept_nodes(const Nodes& nodes);

/// `cells` are those of `judge_run`. A cell that is not swept counts for the nodes that it happened to get.
SweepState sweep_state_of(const Run& run, const std::vector<CellRecord>& cells);

}  // namespace launchmatrix
