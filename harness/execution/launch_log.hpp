#pragma once

#include <functional>

#include "harness/diagnosis/log_diagnosis.hpp"
#include "support/files.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// The output of one launch. All of it is diagnosed; its head and its tail are kept.
class LaunchLog {
 public:
  static constexpr std::size_t kept_bytes = std::size_t{1} << 20U;

  /// With an empty `path`, no file is written. The head is written as it arrives, so that a user can follow it.
  /// `listener` gets the raw output; everywhere else, `secrets` are hidden.
  explicit LaunchLog(fs::path path, std::function<void(std::string_view)> listener = {},
                     Secrets secrets = Secrets(current_environment()));

  void add(std::string_view text);
  /// Writes the output so far and then `note` to the file, and excludes that output from the diagnosis.
  void start_over(const std::string& note);
  /// Writes the tail, and returns the log's findings.
  Findings finish();

  const std::string& head() const { return head_; }
  /// The last few lines with text on them.
  std::string last_lines() const;

 private:
  void keep(std::string_view text);

  fs::path path_;
  Fd file_;
  std::function<void(std::string_view)> listener_;
  Secrets secrets_;
  std::string undecided_;  ///< the last line so far, which may end with the start of a secret
  LogScanner scanner_;
  std::string head_;
  std::string tail_;
  std::size_t dropped_ = 0;
};

}  // namespace launchmatrix
