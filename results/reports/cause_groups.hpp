#pragma once

#include "results/compare/passing_cells.hpp"
#include "results/record/cell.hpp"

namespace launchmatrix {

/// The suites of one cell that have one cause.
struct Occurrence {
  const CellRecord* cell;
  const Finding* finding;
  Strings suites;

  /// "ipc, mpi", or "all suites".
  std::string suites_text() const;
};

/// The findings that share a cause and a severity.
struct CauseGroup {
  enum class Kind { unexpected, expected, warning };
  Kind kind;
  const Finding* finding;               ///< the first
  std::vector<Occurrence> occurrences;  ///< none if it is about the run as a whole

  /// "FAIL", "Expected failure" or "Warning".
  const char* title() const;
};

/// How many cells of a group a text or a ticket names.
inline constexpr std::size_t max_cells_listed = 20;
inline constexpr std::size_t max_logs_listed = 4;

/// Unexpected errors, expected ones, then warnings, each with those about the run first. A finding about the run
/// that a cell repeats is given once. The groups point into both arguments.
std::vector<CauseGroup> group_by_cause(const std::vector<CellRecord>& cells, const Findings& run_findings);

/// "Passed here instead, with ...", for the nearest of `cells` that passed `suite`; or nothing.
std::string alternative_line(const CellRecord& failed, const std::string& suite, const PassingCells& cells);

}  // namespace launchmatrix
