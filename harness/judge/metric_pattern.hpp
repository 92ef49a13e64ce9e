#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace launchmatrix {

inline constexpr std::size_t longest_pattern = 2000;
inline constexpr std::size_t longest_metric_line = 4096;

/// What a pattern found in one line.
struct MetricReading {
  double value = 0;     ///< NaN where the line gives no number
  std::string trouble;  ///< why there is no number; empty if the group simply holds other text
  std::string label;    ///< the GPU or rank that the line names, as in "GPU 1: 51000 Gflop/s"
};

/// A regular expression whose first group is a number. No line makes it exhaust the stack or search without end.
class MetricPattern {
 public:
  /// Throws InputError unless `pattern` is a regular expression of a modest size, with a group.
  explicit MetricPattern(const std::string& pattern);

  /// Nothing if `line` does not match, or is longer than `longest_metric_line`.
  std::optional<MetricReading> read(std::string_view line);

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
  int lines_given_up_ = 0;
};

}  // namespace launchmatrix
