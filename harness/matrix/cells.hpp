#pragma once

#include "harness/matrix/axes.hpp"
#include "results/cell.hpp"

namespace launchmatrix {

/// One value of each axis. The values point into the Matrix, or into static text.
struct Cell {
  std::array<std::string_view, axis_count> values;
  std::string id;

  std::string_view operator[](std::string_view axis) const { return values[axis_index(axis)]; }
  Axes axes() const;
  bool matches(const AxisValues& selector) const;
  /// This cell as one of its `jobs` has it.
  Cell with(const AxisValues& overrides) const;
};

inline constexpr std::size_t most_cells = 1'000'000;

/// The cells of all blocks in order, each once, less the excluded. With `host_only`, all use host memory.
/// Throws InputError if there is none, or too many.
std::vector<Cell> expand_matrix(const Matrix& matrix, std::string_view usual_launcher, bool host_only);

bool any_uses_gpus(const std::vector<Cell>& cells);

/// Applies `--only KEY=VALUE` filters: a KEY is an axis, `suite` or `id`, and values of one KEY are alternatives.
/// Throws InputError if nothing is left, or no cell has one of the ids.
void select_only(const Strings& filters, Matrix& matrix, std::vector<Cell>& cells);

/// Whether every error of a failed `result` is one that the matrix expects in `cell`.
bool is_expected(const Matrix& matrix, const Cell& cell, const SuiteResult& result);

}  // namespace launchmatrix
