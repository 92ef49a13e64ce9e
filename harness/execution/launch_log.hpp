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

  /// An empty path keeps nothing on disk. The head is written as it comes, so that it can be watched.
  /// Only `listener` sees the `secrets`.
  explicit LaunchLog(fs::path path, std::function<void(std::string_view)> listener = {},
                     Secrets secrets = Secrets(current_environment()));

  void add(std::string_view text);
  /// Leaves what has come so far to the file alone, with `note` behind it.
  void start_over(const std::string& note);
  /// Writes the tail, and gives what the log shows.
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
