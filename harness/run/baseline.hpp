#pragma once

#include <functional>

#include "harness/matrix/cells.hpp"
#include "results/verdict/nightly/compare_nights.hpp"

namespace launchmatrix {

/// The earlier nights of one run.
class Baseline {
 public:
  /// `asked` is "history", a run, or empty. Throws InputError if there is no such run.
  Baseline(const std::string& asked, const fs::path& runs);

  /// As a run's header keeps it: it means the same in another folder and at a later time.
  const std::string& asked() const { return asked_; }

  /// `cells`, with the least recently measured first.
  std::vector<Cell> stalest_first(std::vector<Cell> cells, const RunFolder& folder, const RunHeader& header);
  /// Reads the history now, and gives a function that puts the comparison with it in the header of `run`.
  std::function<void()> comparison_for(const RunFolder& folder, Run& run);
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
