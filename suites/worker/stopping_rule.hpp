#pragma once

#include <cmath>

#include "suites/worker/suite.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {

/// A sample should last long enough that the clock and the barrier before it do not show.
inline constexpr double sample_seconds = 0.5e-3;
/// The most time for one point at the usual precision. An interval half as wide takes four times the samples.
inline constexpr double default_point_seconds = 8e-3;

/// How many operations to put in one sample, if each was reported to take `seconds`.
inline int iterations_for(const Measurement& measurement, double seconds) {
  const double seconds_each = seconds * measurement.parts;
  // Operations so slow that a batch would only cost time are timed alone.
  const double least = std::clamp(10 * sample_seconds / seconds_each, 1.0, 1.0 * measurement.min_iterations);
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
