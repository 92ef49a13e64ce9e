#pragma once

#include "harness/judge/program_output.hpp"
#include "results/record/cell.hpp"

namespace launchmatrix {

/// What one rank of a site's program printed.
struct RankOutput {
  int rank = 0;
  std::string host;
  Printed printed;
};

/// Adds a program's metrics to `result`, and a finding for failure text or for a missing success text or metric.
/// `whole` is the launch's output or the program's output file. `by_rank` is empty if the ranks' own output is not
/// known.
void judge_output(const SiteProgram& program, const Printed& whole, const std::vector<RankOutput>& by_rank,
                  SuiteResult& result);

}  // namespace launchmatrix
