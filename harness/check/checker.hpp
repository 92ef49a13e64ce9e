#pragma once

#include "harness/check/variants.hpp"
#include "harness/commands/commands.hpp"
#include "harness/execution/venue.hpp"

namespace launchmatrix {

/// Tries users' own launches with the worker in place of their programs, and keeps what it tried as a run.
class Checker {
 public:
  explicit Checker(const CheckOptions& options);

  /// Checks launches that run at the same time, prints what it finds, and on failure looks for the smallest change
  /// that passes.
  void check(const std::vector<UserLaunch>& launches, const std::string& name);
  /// Whether all launches so far passed as they were.
  bool all_passed() const { return all_passed_; }

 private:
  CellRecord launch(const std::vector<UserLaunch>& launches, const std::string& id);
  void warn_of_programs(const std::vector<UserLaunch>& launches, const CellRecord& cell) const;
  void search_for_cure(const std::vector<UserLaunch>& launches, const CellRecord& failed, const std::string& name);

  Clock::time_point start_ = Clock::now();
  Matrix matrix_;
  bool uses_gpus_;
  Site site_;
  Stack& stack_;
  RunFolder folder_;
  RunHeader header_;
  Surroundings surroundings_;
  bool all_passed_ = true;
};

/// The suites, sizes and timeout of a check. Throws InputError.
Matrix check_matrix(const CheckOptions& options);

}  // namespace launchmatrix
