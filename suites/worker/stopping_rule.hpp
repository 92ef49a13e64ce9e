#pragma once

#include <cmath>

#include "suites/worker/suite.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {

/// The target length of a sample: long enough to hide the overhead of the clock and the barrier.
inline constexpr double sample_seconds = 0.5e-3;
/// A sample has fewer than `min_iterations` operations if those would take longer than this.
inline constexpr double max_sample_seconds = 10 * sample_seconds;
/// The time limit for one point at the default precision. An interval half as wide takes four times the samples.
inline constexpr double default_point_seconds = 8e-3;

/// How many operations to put in one sample, if each was reported to take `seconds`.
inline int iterations_for(const Measurement& measurement, double seconds) {
  const double seconds_each = seconds * measurement.parts;
  const double least = std::clamp(max_sample_seconds / seconds_each, 1.0, 1.0 * measurement.min_iterations);
  return static_cast<int>(std::clamp(sample_seconds / seconds_each, least, 1.0 * measurement.max_iterations));
}

/// Sampling stops once the median's interval is within `precision`, or the point's time is spent.
inline bool has_enough_samples(const Samples& samples, double spent_s, double precision) {
  if (samples.size() < min_samples) return false;
  const auto [low, high] = median_interval(samples);
  return spent_s >= default_point_seconds * std::pow(Workload{}.precision / precision, 2) ||
         high - low <= 2 * precision * median(samples);
}

}  // namespace launchmatrix
