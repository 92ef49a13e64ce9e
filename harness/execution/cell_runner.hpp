#pragma once

#include "harness/execution/attempt.hpp"

namespace launchmatrix {

/// Runs the suites of `matrix` in the cell whose jobs are `steps`, launching again after a crash or hang.
/// Its files in the venue's launches/ begin with `name`. The caller adds what identifies the cell.
CellRecord run_cell(const Venue& venue, const Matrix& matrix, const std::vector<Step>& steps, const std::string& name);

/// The results of a cell that launches nothing: a skip for `reason`, or else a failure with `findings`.
std::vector<SuiteResult> results_without_launch(const Strings& suites, const std::string& reason,
                                                const Findings& findings);

/// The programs of the launches that a cell takes when nothing crashes, and the suites that each one runs.
struct SuiteGroup {
  enum class Kind { worker, placement_only, eigen, program };
  Kind kind;
  Strings suites;
};
std::vector<SuiteGroup> suite_groups(const Matrix& matrix, const Step& step);
Strings program_of(const SuiteGroup& group, const Matrix& matrix, const Step& step);

}  // namespace launchmatrix
