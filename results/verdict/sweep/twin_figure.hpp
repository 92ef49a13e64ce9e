#pragma once

#include "results/compare/figures.hpp"
#include "results/verdict/sweep/slow_launches.hpp"

namespace launchmatrix {

/// One figure on all nodes of one type. The figure of a GPU or pair is compared with the same one of the other nodes.
struct TwinFigure {
  Figure::Kind kind = Figure::Kind::microseconds;
  std::map<NodeIndices, std::vector<LaunchSample>> units;  ///< by the node, or the two nodes, that it was measured on

  bool sets_resolution = true;  ///< whether this figure counts towards `SweptCell::resolution`

  std::size_t width() const { return units.begin()->first.size(); }
  std::set<std::size_t> nodes() const;
  /// Whether there are enough nodes to tell a slow one by.
  bool has_twins() const { return nodes().size() > width(); }
};

struct Calibration {
  double typical_cost = 0;
  SlownessTest test;
};

/// Estimates the twins' typical cost and noise, and sets the excess of every sample. The figure must have twins, and is
/// one of `figure_count` in the sweep.
Calibration calibrate(TwinFigure& figure, std::size_t figure_count);

}  // namespace launchmatrix
