#pragma once

#include "results/cell.hpp"

namespace launchmatrix {

/// For a cell of a sweep, its id without the nodes; nothing for any other.
std::string swept_cell(const CellRecord& cell);

/// Whether its figures are from a busy or throttled GPU.
bool has_marked_figures(const SuiteResult& result);

struct GridRow {
  Strings entries;      ///< the cell, then each suite's status and headline
  bool failed = false;  ///< unexpectedly
};

/// The heading, then a row for each cell. Where a sweep ran a cell on many nodes, those with no failure and no
/// marked figure are counted in one row.
std::vector<GridRow> grid_rows(const std::vector<CellRecord>& cells, const Strings& suites);

}  // namespace launchmatrix
