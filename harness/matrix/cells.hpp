#pragma once

#include "harness/matrix/axes.hpp"
#include "results/record/cell.hpp"

namespace launchmatrix {

/// One value of each axis. The values point into the Matrix, or into static text.
struct Cell {
  std::vector<std::string_view> values = std::vector<std::string_view>(all_axes().size());
  std::string id;

  std::string operator[](AxisId axis) const { return std::string(values[std::to_underlying(axis)]); }
  bool uses_gpus() const { return (*this)[AxisId::memory] == to_string(Memory::device); }
  Axes axes() const;
  bool matches(const AxisValues& selector) const;
  /// A copy of this cell with the axis values of one of its `jobs`.
  Cell with(const AxisValues& overrides) const;
};

inline constexpr std::size_t max_cells = 1'000'000;

/// The cells of all blocks in order, each once, less the excluded. With `host_only`, all use host memory.
/// Throws InputError if there is none, or too many.
std::vector<Cell> expand_matrix(const Matrix& matrix, std::string_view default_launcher, bool host_only);

/// Applies `--only KEY=VALUE` filters: a KEY is an axis, `suite` or `id`, and values of one KEY are alternatives.
/// Throws InputError if nothing is left, or no cell has one of the ids.
void select_only(const Strings& filters, Matrix& matrix, std::vector<Cell>& cells);

/// Whether every error of a failed `result` is one that the matrix expects in `cell`.
bool is_expected(const Matrix& matrix, const Cell& cell, const SuiteResult& result);

/// A sentence for each limit that no launch of `cells` can measure, on any machine.
Strings unmeasurable_limits(const Matrix& matrix, const std::vector<Cell>& cells);

}  // namespace launchmatrix
