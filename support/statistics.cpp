#include "support/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace launchmatrix {
namespace {

/// Each tail of a two-sided 95% confidence interval.
constexpr double tail_probability = 0.025;

NormalFit fit_normal(const Samples& samples) {
  NormalFit scatter{.mean = mean(samples), .count = samples.size()};
  for (const double sample : samples) scatter.stddev += std::pow(sample - scatter.mean, 2);
  scatter.stddev = std::sqrt(scatter.stddev / std::max(static_cast<double>(samples.size()) - 1, 1.0));
  return scatter;
}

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
  double log_probability = -count * std::log(2.0);
  for (double tail = std::exp(log_probability);; ++left_out) {
    const auto next = static_cast<double>(left_out + 1);
    log_probability += std::log((count - next + 1) / next);
    tail += std::exp(log_probability);
    if (tail > tail_probability) break;
  }
  return {samples[left_out], samples[samples.size() - 1 - left_out]};
}

double t_quantile(double probability, std::size_t dof) {
  dof = std::clamp<std::size_t>(dof, 1, nearly_normal_dof);
  // Boost throws at 0, and a limit must not be negative.
  probability = std::clamp(probability, std::numeric_limits<double>::min(), 0.5);
  thread_local std::map<std::pair<double, std::size_t>, double> known;
  const auto [limit, is_new] = known.try_emplace({probability, dof});
  const boost::math::students_t distribution(static_cast<double>(dof));
  if (is_new) limit->second = boost::math::quantile(boost::math::complement(distribution, probability));
  return limit->second;
}

double binomial_tail(std::size_t successes, std::size_t trials, double share) {
  if (successes == 0 || share >= 1) return 1;
  const auto count = static_cast<double>(trials);
  double tail = 0;
  for (auto hits = successes; hits <= trials; ++hits) {
    const auto k = static_cast<double>(hits);
    tail += std::exp(std::lgamma(count + 1) - std::lgamma(k + 1) - std::lgamma(count - k + 1) + k * std::log(share) +
                     (count - k) * std::log1p(-share));
  }
  return tail;
}

double robust_stddev(Samples residuals) {
  constexpr double outlier_deviations = 4;
  for (double& residual : residuals) residual = std::abs(residual);
  const double reach = outlier_deviations * median(residuals) / median_absolute_of_normal;
  std::erase_if(residuals, [&](double residual) { return residual > reach; });
  for (double& residual : residuals) residual *= residual;
  return std::sqrt(mean(residuals));
}

double NormalFit::limit(double probability, std::size_t draws) const {
  return t_quantile(probability, count - 1) * stddev *
         std::sqrt(1 / static_cast<double>(draws) + 1 / static_cast<double>(count));
}

NormalFit fit_without_outliers(Samples samples) {
  const double middle = median(samples);
  std::ranges::sort(samples, {}, [&](double sample) { return std::abs(sample - middle); });
  // Start from the 80% of samples nearest the median: a few that happen to lie close would exclude all others.
  Samples kept(samples.begin(), samples.end() - static_cast<std::ptrdiff_t>(samples.size() / 5));
  auto scatter = fit_normal(kept);
  for (std::size_t before = 0; before != kept.size(); scatter = fit_normal(kept)) {
    before = kept.size();
    constexpr double outlier_probability = 1e-4;  // that a normal sample exceeds the upper limit
    constexpr double min_outlier_stddevs = 4.5;   // a sample within this distance is always kept
    const double reach = std::max(scatter.limit(outlier_probability), min_outlier_stddevs * scatter.stddev);
    while (kept.size() < samples.size() && std::abs(samples[kept.size()] - scatter.mean) <= reach)
      kept.push_back(samples[kept.size()]);
  }
  return scatter;
}

bool differ_significantly(const Samples& first, const Samples& second) {
  constexpr std::size_t min_samples_per_side = 3;
  if (std::min(first.size(), second.size()) < min_samples_per_side) return false;
  const auto fit_logarithms = [](Samples samples) {
    for (double& sample : samples) sample = std::log(sample);
    return fit_normal(samples);
  };
  const auto a = fit_logarithms(first);
  const auto b = fit_logarithms(second);
  const double error_a = a.stddev * a.stddev / static_cast<double>(a.count);
  const double error_b = b.stddev * b.stddev / static_cast<double>(b.count);
  if (error_a + error_b == 0) return a.mean != b.mean;
  const double dof = std::pow(error_a + error_b, 2) / (error_a * error_a / static_cast<double>(a.count - 1) +
                                                       error_b * error_b / static_cast<double>(b.count - 1));
  return std::abs(a.mean - b.mean) >
         t_quantile(tail_probability, static_cast<std::size_t>(dof + 1e-9)) * std::sqrt(error_a + error_b);
}

}  // namespace launchmatrix
