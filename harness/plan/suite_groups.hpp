#pragma once

#include "harness/plan/step.hpp"

namespace launchmatrix {

/// The suites that one launch runs.
struct SuiteGroup {
  /// `health` is the worker without MPI, which reads the GPUs' health after a site's programs.
  enum class Kind { worker, placement_only, eigen, program, health };
  Kind kind;
  Strings suites;
};

/// The launches that a cell takes when nothing crashes, in order.
std::vector<SuiteGroup> suite_groups(const Matrix& matrix, const Step& step);
/// The command that the ranks run for `group`.
Strings program_of(const SuiteGroup& group, const Matrix& matrix, const Step& step);
const SiteProgram& program_named(const Matrix& matrix, const std::string& name);

}  // namespace launchmatrix
