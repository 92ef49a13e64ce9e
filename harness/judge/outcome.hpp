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
  Findings log;                  ///< the diagnosis of the launch's output
  std::string last_lines;
  // For a site's program: what was found in the whole output, and in each rank's output if there are several ranks.
  Printed printed;
  std::vector<Printed> printed_by_rank;
  Findings obstacles;  ///< failures to start or to clean up, which rank records do not show

  /// srun may exit with 0 although it could not launch its tasks on a node.
  bool launcher_complained() const { return last_lines.contains("srun: error"); }
};

}  // namespace launchmatrix
