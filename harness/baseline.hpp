#pragma once

#include "harness/execution/scheduler.hpp"

namespace launchmatrix {

/// The earlier nights of one run.
class Baseline {
 public:
  /// `asked` is "history", a run, or empty. Throws InputError if there is no such run.
  Baseline(const std::string& asked, const fs::path& runs, const std::string& matrix_name);

  /// `asked` so that it means the same in another folder and at a later time. Throws InputError.
  static std::string spelt_out(const std::string& asked, const fs::path& runs);

  /// As a run's header keeps it.
  const std::string& asked() const { return asked_; }
  /// `cells`, with the least recently measured first.
  std::vector<Cell> stalest_first(std::vector<Cell> cells) const;
  /// After the cells have run: measures suspects again, and puts the comparison in the run's header.
  void settle(const Running& running) const;

 private:
  std::string asked_;
};

}  // namespace launchmatrix
