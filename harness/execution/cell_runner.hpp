#pragma once

#include "harness/execution/attempt.hpp"

namespace launchmatrix {

/// Runs the suites of `matrix` in the cell whose jobs are `steps`, launching again after a crash or hang.
/// The names of its files in the run's launches/ begin with `name`. The caller fills in the cell's id and axes.
CellRecord run_cell(const LaunchContext& context, const Matrix& matrix, const std::vector<Step>& steps,
                    const std::string& name);

/// The results of a cell that launches nothing: a skip for `reason`, or else a failure with `findings`.
std::vector<SuiteResult> results_without_launch(const Strings& suites, const std::string& reason,
                                                const Findings& findings);

}  // namespace launchmatrix
