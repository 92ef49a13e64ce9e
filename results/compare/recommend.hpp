#pragma once

#include "results/compare/speed.hpp"
#include "results/record/run.hpp"

namespace launchmatrix {

/// "mps: on, cpu_bind: none": what `to` has instead.
std::string describe_change(const CellRecord& from, const CellRecord& to);

/// The fastest of `candidates`, then those that the measurements cannot tell from it.
std::vector<Rounds> fastest_with_ties(std::vector<Rounds> candidates);

struct ShapeCells {
  std::string shape;  ///< "1 node, 2 tasks per node"
  std::vector<Rounds> cells;
};

/// For each node shape, the cells that passed everything in every round.
std::vector<ShapeCells> passing_by_shape(const Run& run);

/// Whether it passed everything with no warning, and has no setting that exists only for testing.
bool can_be_recommended(const CellRecord& cell);

}  // namespace launchmatrix
