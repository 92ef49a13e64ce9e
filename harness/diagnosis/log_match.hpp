#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/diagnosis/rule_book.hpp"
#include "results/record/finding.hpp"

namespace launchmatrix {

/// All the lines of a log that meet the same rules.
struct LogMatch {
  using Names = std::set<std::string, std::less<>>;

  std::vector<const Rule*> rules;
  std::size_t first_line = 0;
  std::string quote;  ///< from the first line
  std::size_t count = 0;
  Names hosts;
  Names rank_lists;
  bool origins_complete = true;  ///< false once there were too many lines to read each one's labels
};

/// The part of `line` around `position`, as printable text.
std::string quote_line(std::string_view line, std::size_t position);

/// `line 7: "..." (4 such lines; hosts n1, n2; ranks 0-3)`
std::string describe(const LogMatch& match);

/// Converts a log's matches, in order of appearance, into findings: root causes with their consequences as evidence,
/// then warnings, then harmless notes.
Findings rank_matches(std::span<const LogMatch> matches, const ClauseFlags& in_log);

/// The host and ranks that a log line names. Either is empty if the line does not name it.
struct LineOrigin {
  std::string_view host;
  std::string_view ranks;  ///< as written: "3" or "0-3,8"
};

/// Reads the labels of srun, mpirun, torchrun, NCCL, UCX, Open MPI and Cray MPICH.
LineOrigin line_origin(std::string_view line);

}  // namespace launchmatrix
