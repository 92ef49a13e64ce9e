#pragma once

#include "results/record/cell.hpp"
#include "support/units.hpp"

namespace launchmatrix {

/// One of the few numbers by which a result is compared with other nights and other nodes: a benchmark's geometric
/// mean time over a band of sizes, or a metric.
struct Figure {
  std::string name;  ///< "latency-intra 8B..8KiB", or the metric's
  double value = 0;  ///< positive
  enum class Kind : char { microseconds = 't', lower_is_better = 'l', higher_is_better = 'h' };
  Kind kind = Kind::microseconds;
  std::optional<Part> part;  ///< if it is the figure of one GPU, pair or node among several; its value is not set

  /// The name, and for a part its ranks and label: "latency-intra 8B [2+3]".
  std::string key() const;

  /// On a logarithmic scale on which more is worse.
  double cost() const;
};

inline bool is_key_of_part(std::string_view key) { return key.ends_with(']'); }

using Figures = std::vector<Figure>;

/// Times that differ by less count as equal: a few cache misses do that, whatever the nodes' health.
inline constexpr double min_step_us = 0.05;

double value_at_cost(double cost, Figure::Kind kind);

/// The bands are below 16 KiB, below 1 MiB, and the rest. A metric that is not positive counts as nearly zero.
/// Where a figure has several parts, theirs follow it. Each of `narrower_bands`, which are names of figures, is given
/// too if all of its sizes were measured.
Figures figures_of(const SuiteResult& result, const Strings& narrower_bands = {});

/// "12.1 µs", or the bare number of a metric.
std::string format_value(double value, Figure::Kind kind);

}  // namespace launchmatrix
