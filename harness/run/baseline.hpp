#pragma once

#include <functional>

#include "harness/matrix/cells.hpp"
#include "results/verdict/nightly/nightly.hpp"

namespace launchmatrix {

/// The earlier runs that a run is compared with.
class Baseline {
 public:
  /// `asked` is "history", a run, or empty. Throws InputError if there is no such run.
  Baseline(const std::string& asked, const fs::path& runs);

  /// The baseline as a run's header stores it: "history", a run's full path, or empty.
  const std::string& asked() const { return asked_; }

  /// `cells`, with the least recently measured first.
  std::vector<Cell> stalest_first(std::vector<Cell> cells, const RunFolder& folder, const RunHeader& header);
  /// Reads the history, and returns a function that compares `run` with it and stores the result in the run's header.
  std::function<void()> comparison_for(const RunFolder& folder, Run& run);
  /// Compares a finished run with the baseline.
  Nightly compare(const RunFolder& folder, const Run& run);

 private:
  const History& history_before(const RunFolder& folder, const RunHeader& header);
  std::string asked_;
  bool was_emptied_ = false;  ///< whether the runs folder had been emptied before this run
  std::optional<History> history_;
  std::optional<int> night_;  ///< the index in the history of the run that was asked for
};

}  // namespace launchmatrix
