#pragma once

#include "results/record/run.hpp"
#include "results/verdict/assessment.hpp"
#include "results/verdict/sweep/sweep_state.hpp"

namespace launchmatrix {

enum class Verdict { pass, fail, incomplete };
ENUM_NAMES(Verdict, "pass", "fail", "incomplete")

/// The exit code: 0 for a pass, 1 for a failure, 3 for an incomplete run.
int exit_code_of(Verdict verdict);

/// Counts are of suites in cells, except `unfinished`, which counts rounds of cells.
/// A suite that passed without the sizes that did not fit is also a skip.
struct Tally {
  int passed = 0;
  int failed = 0;
  int expected = 0;
  int skipped = 0;
  int unfinished = 0;
};

/// What every report and the exit code are made from.
struct JudgedRun {
  std::vector<CellRecord> cells;  ///< with their rounds merged, and the assessment's findings added
  Findings findings;              ///< about the nodes and the run as a whole
  Assessment assessment;
  SweepState sweep;  ///< it points into the run
  Tally tally;
  Verdict verdict = Verdict::incomplete;  ///< that of the worst of the assessment's claims

  /// The reasons of the claims that are unproven, each once.
  Strings gaps() const;
};

/// The verdict of the worst claim.
Verdict verdict_of(const Claims& claims);

JudgedRun judge_run(const Run& run);

}  // namespace launchmatrix
