#pragma once

#include "results/record/point.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {

/// The slowest time that held for three of `times` in a row, or for a tenth of them all. Lone spikes do not count.
double sustained_level(const Samples& times);

/// One benchmark at one size, over all the passes of a launch.
class SustainedPoint {
 public:
  explicit SustainedPoint(Point first);

  void add(const Point& pass);
  /// With the `sustained_level` of the whole and of each part.
  Point point() const;

 private:
  Point first_;
  Samples times_;
  std::vector<Samples> part_times_;
};

}  // namespace launchmatrix
