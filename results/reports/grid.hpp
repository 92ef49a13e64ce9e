#pragma once

#include "results/record/cell.hpp"
#include "results/record/sweep.hpp"

namespace launchmatrix {

struct GridRow {
  Strings entries;      ///< the cell, then each suite's status and headline
  bool failed = false;  ///< unexpectedly
};

/// The heading, then a row for each cell. Where a sweep ran a cell on many nodes, those with no failure and no
/// marked figure are counted in one row.
std::vector<GridRow> grid_rows(const std::vector<CellRecord>& cells, const Strings& suites, const Sweep& sweep);

}  // namespace launchmatrix
