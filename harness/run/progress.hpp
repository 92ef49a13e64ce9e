#pragma once

#include "results/record/cell.hpp"
#include "support/units.hpp"

namespace launchmatrix {

/// Shows a run's progress on standard error: a bar with the time left on a terminal, otherwise a line for each cell.
class Progress {
 public:
  /// `expected_s` is the estimate for all `total` cells, until some have finished.
  Progress(std::size_t total, double expected_s);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void running(const std::string& id);
  void finished(const CellRecord& cell);
  void redraw() const;

 private:
  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t launched_ = 0;  ///< finished cells that were launched, and not skipped
  double expected_s_;
  double elapsed_at_last_ = 0;
  bool on_terminal_;
  std::string running_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace launchmatrix
