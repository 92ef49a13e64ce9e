#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace launchmatrix {
namespace {

/// Student's two-sided 5% value, with the degrees of freedom rounded down.
double critical_t(double freedom) {
  constexpr std::array table{12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23};
  const auto whole = static_cast<std::size_t>(std::max(freedom + 1e-9, 1.0));
  return whole <= table.size() ? table[whole - 1] : 1.96 + 2.7 / freedom;
}

struct LogMoments {
  explicit LogMoments(Samples samples) : count(static_cast<double>(samples.size())) {
    for (double& sample : samples) sample = std::log(sample);
    centre = mean(samples);
    for (const double sample : samples) squared_error += std::pow(sample - centre, 2) / (count - 1) / count;
  }
  double count;
  double centre = 0;
  double squared_error = 0;
};

}  // namespace

double mean(const Samples& samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

double quantile(Samples samples, double share) {
  std::ranges::sort(samples);
  const double position = share * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)], position - std::floor(position));
}

std::array<double, 2> median_interval(Samples samples) {
  std::ranges::sort(samples);
  // The number of samples below the median is binomial. Leave out as many at each end as keeps each tail within 2.5%.
  const auto count = static_cast<double>(samples.size());
  std::size_t left_out = 0;
  double log_chance = -count * std::log(2.0);
  for (double tail = std::exp(log_chance);; ++left_out) {
    const auto next = static_cast<double>(left_out + 1);
    log_chance += std::log((count - next + 1) / next);
    tail += std::exp(log_chance);
    if (tail > 0.025) break;
  }
  return {samples[left_out], samples[samples.size() - 1 - left_out]};
}

bool differ_significantly(const Samples& first, const Samples& second) {
  if (std::min(first.size(), second.size()) < 3) return false;
  const LogMoments a(first);
  const LogMoments b(second);
  const double squared_error = a.squared_error + b.squared_error;
  if (squared_error == 0) return a.centre != b.centre;
  const double freedom = std::pow(squared_error, 2) /
                         (std::pow(a.squared_error, 2) / (a.count - 1) + std::pow(b.squared_error, 2) / (b.count - 1));
  return std::abs(a.centre - b.centre) > critical_t(freedom) * std::sqrt(squared_error);
}

}  // namespace launchmatrix
