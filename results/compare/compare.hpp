#pragma once

#include "results/compare/speed.hpp"
#include "results/record/run.hpp"

namespace launchmatrix {

/// One benchmark or metric in two cells.
struct SeriesGap {
  std::string suite;
  std::string name;
  SpeedGap gap;                    ///< over all sizes
  std::size_t widest_bytes = 0;    ///< the size at which the cells differ most; zero for a metric
  std::array<double, 2> widest{};  ///< the two times there in µs, or the two values
};

/// Two cells that differ in one axis.
struct CellPair {
  std::array<CellRecord, 2> cells;
  std::array<std::size_t, 2> launches{};
  Strings placement_differences;  ///< empty if every rank had the same host, CPUs and GPU
  std::vector<SeriesGap> speeds;
  std::string conclusion;
};

struct BestCell {
  std::string value;             ///< of the axis
  std::vector<CellRecord> tied;  ///< the fastest that passed everything; empty if none did
};

/// The best cells of one node shape.
struct ShapeSummary {
  std::string shape;
  std::vector<BestCell> best;
  Strings winners;  ///< the values whose best cells are the fastest; more than one is a tie
};

struct Comparison {
  std::string axis;
  std::vector<CellPair> pairs;
  std::vector<ShapeSummary> shapes;
};

/// Pairs each cell with the first one that differs from it in `axis` alone. Skipped cells are left out.
/// A sweep's cells are paired on the same nodes only, and are not ranked.
Comparison compare_by(const Run& run, const std::string& axis);

}  // namespace launchmatrix
