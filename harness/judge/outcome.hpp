#pragma once

#include "harness/judge/program_output.hpp"
#include "results/record/finding.hpp"
#include "results/record/rank.hpp"

namespace launchmatrix {

/// Everything that is known of one launch after it has ended.
struct Outcome {
  Strings argv;
  RankRecords ranks;
  int status = 0;
  double timed_out_after_s = 0;  ///< zero if it ended by itself
  Findings log;                  ///< what its output shows
  std::string last_lines;
  // For a site's program: what its whole output holds, and that of each of `ranks` if there are several.
  Printed printed;
  std::vector<Printed> printed_by_rank;
  Findings obstacles;  ///< what kept it from starting or from being cleaned up, whatever its ranks say
};

}  // namespace launchmatrix
