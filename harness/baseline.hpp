#pragma once

#include "harness/execution/scheduler.hpp"
#include "results/nightly/compare_nights.hpp"

namespace launchmatrix {

/// `run_part` launches the cells that can end by the time that it is given, measures its suspects again, and returns
/// why it stopped early. It first gets four fifths of the time up to `stop_at`, and then what is left if it needs more.
std::string with_time_for_suspects(Clock::time_point stop_at,
                                   const std::function<std::string(Clock::time_point)>& run_part);

/// The earlier nights of one run.
class Baseline {
 public:
  /// `asked` is "history", a run, or empty. Throws InputError if there is no such run.
  Baseline(const std::string& asked, const fs::path& runs);

  /// As a run's header keeps it: it means the same in another folder and at a later time.
  const std::string& asked() const { return asked_; }

  /// `cells`, with the least recently measured first.
  std::vector<Cell> stalest_first(std::vector<Cell> cells, const RunFolder& folder, const RunHeader& header);
  /// Runs what the run lacks, measures suspects again, and puts the comparison in its header.
  /// Returns why it stopped early, or nothing.
  std::string run_and_compare(const Running& running);
  /// For a finished run.
  Nightly compare(const RunFolder& folder, const Run& run);

 private:
  const History& history_before(const RunFolder& folder, const RunHeader& header);
  std::string asked_;
  bool was_emptied_ = false;  ///< the runs folder, before this run
  std::optional<History> history_;
  std::optional<int> night_;  ///< of the run that was asked for
};

}  // namespace launchmatrix
