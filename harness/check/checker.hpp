#pragma once

#include <fmt/format.h>

#include "harness/check/variants.hpp"
#include "harness/commands/commands.hpp"
#include "harness/execution/launch_context.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// The most changed launches that are tried for one that failed.
inline constexpr std::size_t max_variants = 8;

/// Runs a user's launches with the worker instead of the user's program, and stores the results as a run.
class Checker {
 public:
  /// `secrets` are hidden in all that it prints.
  Checker(const CheckOptions& options, Secrets secrets);

  /// Checks launches that run at the same time, prints what it finds, and on failure looks for the smallest change
  /// that passes.
  void check(const std::vector<UserLaunch>& launches, const std::string& name);
  /// Whether all launches so far passed as they were.
  bool all_passed() const { return all_passed_; }

  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) const {
    fmt::print("{}", secrets_.hide(fmt::format(format, std::forward<Args>(args)...)));
    std::fflush(stdout);
  }
  void warn(const Finding& finding) const;

 private:
  CellRecord launch(const std::vector<UserLaunch>& launches, const std::string& id);
  void warn_of_programs(const std::vector<UserLaunch>& launches, const CellRecord& cell) const;
  void search_for_cure(const std::vector<UserLaunch>& launches, const CellRecord& failed, const std::string& name);

  Clock::time_point start_ = Clock::now();
  Secrets secrets_;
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
