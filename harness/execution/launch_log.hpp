#pragma once

#include <functional>

#include "harness/diagnosis/log_diagnosis.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// The output of one launch. All of it is diagnosed; its head and its tail are kept.
class LaunchLog {
 public:
  static constexpr std::size_t kept_bytes = std::size_t{1} << 20U;

  /// An empty path keeps nothing on disk. The head is written as it comes, so that it can be watched.
  explicit LaunchLog(fs::path path, std::function<void(std::string_view)> listener = {});

  void add(std::string_view text);
  /// Writes the tail, and gives what the log shows.
  Findings finish();

  const std::string& head() const { return head_; }
  /// The last few lines with text on them.
  std::string last_lines() const;

 private:
  fs::path path_;
  Fd file_;
  std::function<void(std::string_view)> listener_;
  LogScanner scanner_;
  std::string head_;
  std::string tail_;
  std::size_t dropped_ = 0;
};

}  // namespace launchmatrix
