#pragma once

#include "results/compare/figures.hpp"
#include "results/record/run.hpp"

namespace launchmatrix {

/// A node's value of one figure, beside the median of the other nodes of its kind.
struct NodeValue {
  double value = 0;
  double others = 0;
};

/// One figure of one cell of a sweep.
struct NodeFigure {
  std::string cell;  ///< its id without the nodes
  std::string name;  ///< with its suite
  Figure::Kind kind;
  std::map<std::string, NodeValue> nodes;  ///< those that have another to be compared with
};

/// A node that was in several pairs has its best, so that a bad partner does not count against it.
std::vector<NodeFigure> node_figures(const RunHeader& header, const std::vector<CellRecord>& cells);

}  // namespace launchmatrix
