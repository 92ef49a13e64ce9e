#include "results/verdict/nightly/series.hpp"

#include <cmath>

#include "results/compare/speed.hpp"

namespace launchmatrix {
namespace {

/// The chance of any false alarm on an unchanged night, which all of its figures share.
constexpr double false_alarm_rate = 0.007;
/// The most nights that a baseline is made of. Later ones never move it.
constexpr std::size_t baseline_nights = 30;
constexpr double assumed_noise = 0.05;
constexpr std::size_t start_nights = 5;
/// The nights in which spikes add up to an alarm.
constexpr std::size_t spike_nights = 9;
/// The three tests of `exceeds` divide its false alarm rate (Bonferroni). This share is for tonight alone.
constexpr double one_night_alpha_share = 0.6;
/// The share for the mean of the last three nights.
constexpr double three_nights_alpha_share = 0.35;
/// The share for the last three nights against the baseline's first nights.
constexpr double first_nights_alpha_share = 0.05;
/// `level_exceeded` divides its false alarm rate too. This share is for the test against the baseline.
constexpr double baseline_alpha_share = 0.9;
/// The share for the test against the last normal nights.
constexpr double latest_alpha_share = 0.1;
/// Each of three nights must reach this share of the limit for their mean.
constexpr double min_share_of_step = 0.6;

/// Adds the costs of the normal nights from `first` on, until `costs` holds `baseline_nights`.
template <class Iterator>
void add_normal_costs(Iterator first, const Iterator& last, Samples& costs) {
  for (; first != last && costs.size() < baseline_nights; ++first) {
    if (first->is_normal()) costs.push_back(first->cost);
  }
}

/// The median of the first nights, with the noise estimated from successive differences. A steady drift inflates the
/// standard deviation of the costs, but not that of their differences.
NormalFit fit_first_nights(const Samples& costs) {
  if (costs.size() <= start_nights) return {};
  Samples steps;
  for (std::size_t i = 1; i < costs.size(); ++i) steps.push_back(costs[i] - costs[i - 1]);
  const auto scatter = fit_without_outliers(steps);
  // Successive differences are correlated, so n of them have 2n/3 degrees of freedom.
  return {median({costs.begin(), costs.begin() + start_nights}), scatter.stddev / std::sqrt(2.0),
          2 * scatter.count / 3};
}

/// The one-sided limit of a nearly normal distribution with twice the estimated noise, and at least the assumed noise.
double normal_margin(double probability, double noise) {
  return t_quantile(probability, nearly_normal_dof) * std::max(assumed_noise, 2 * noise);
}

}  // namespace

SeriesBaseline::SeriesBaseline(const Observations& history, std::size_t anchor, bool chosen, bool alone) {
  const auto first = history.begin() + static_cast<std::ptrdiff_t>(anchor);
  Samples costs;
  if (chosen) costs.push_back(first->cost);
  if (!alone) add_normal_costs(first + (chosen ? 1 : 0), history.end(), costs);
  if (costs.empty()) return;
  level_ = fit_without_outliers(costs);
  if (costs.size() >= 2 * start_nights) start_ = fit_first_nights(costs);

  dof_ = level_.count - 1;
  double squares = std::pow(level_.stddev, 2) * static_cast<double>(dof_);
  Samples others;
  if (costs.size() < baseline_nights)
    add_normal_costs(alone ? history.rbegin() : std::make_reverse_iterator(first), history.rend(), others);
  // Those nights can lie on several levels, and a step between two levels is not noise.
  const auto earlier = fit_first_nights(others);
  dof_ += earlier.count;
  squares += std::pow(earlier.stddev, 2) * static_cast<double>(earlier.count);
  noise_ = std::sqrt(squares / static_cast<double>(std::max<std::size_t>(dof_, 1)));

  if (alone) return;
  Samples latest;
  add_normal_costs(history.rbegin(), std::make_reverse_iterator(first), latest);
  latest_ = fit_first_nights(latest);
  for (auto night = history.end() - 1; night > first && earlier_spikes_.nights < baseline_nights; --night) {
    using enum Observation::Mark;
    if (night->mark == bad) continue;
    if (recent_.size() < 2) recent_.push_back(*night);
    const bool is_recent = recent_spikes_.nights < spike_nights;
    Spikes& spikes = is_recent ? recent_spikes_ : earlier_spikes_;
    ++spikes.nights;
    spikes.slow += night->mark == spike || (is_recent && night->mark == intermittent) ? 1 : 0;
  }
}

bool SeriesBaseline::was_intermittent_lately() const {
  return std::ranges::contains(recent_, Observation::Mark::intermittent, &Observation::mark);
}

double SeriesBaseline::limit(double probability, double draws) const {
  // With few nights Student's t is so wide that anything would pass, so a normal limit caps it.
  double reach = normal_margin(probability, noise_);
  if (knows_noise()) reach = std::min(reach, t_quantile(probability, dof_) * noise_);
  return std::max(min_difference, reach * std::sqrt(1 / draws + 1 / static_cast<double>(level_.count)));
}

bool SeriesBaseline::exceeds(double sign, double cost, double probability) const {
  const double for_one = limit(one_night_alpha_share * probability, 1);
  const double tonight = sign * (cost - level_.mean);
  if (tonight > for_one) return true;
  if (recent_.size() < 2) return false;

  // The mean of three nights detects a smaller step. Each night must be slow, so that one spike cannot raise the mean
  // of two normal nights above the limit.
  double least = tonight;
  double sum = tonight;
  for (const auto& night : recent_) {
    const double excess = sign * (night.cost - level_.mean);
    if (sign > 0 && excess > for_one && night.mark != Observation::Mark::slower) return false;
    least = std::min(least, excess);
    sum += excess;
  }
  const double for_three = limit(three_nights_alpha_share * probability, 3);
  if (sum / 3 > for_three && least > min_share_of_step * for_three) return true;
  // Compare with the first nights too. The median of five nights has about the variance of the mean of three.
  return start_.count > 0 &&
         least + sign * (level_.mean - start_.mean) >
             std::max(min_difference, t_quantile(first_nights_alpha_share * probability, start_.count) * start_.stddev *
                                          std::sqrt(2.0 / 3));
}

std::optional<double> SeriesBaseline::level_exceeded(double cost, std::size_t figures) const {
  const double probability = false_alarm_rate / static_cast<double>(figures);
  if (exceeds(1, cost, baseline_alpha_share * probability)) return level_.mean;
  if (latest_.count == 0) return std::nullopt;
  const double reach = std::min(t_quantile(latest_alpha_share * probability, latest_.count) * latest_.stddev,
                                normal_margin(latest_alpha_share * probability, latest_.stddev));
  const bool is_slower = cost - latest_.mean > std::max(min_difference, reach * std::sqrt(1 + 1.0 / 3));
  return is_slower ? std::optional(latest_.mean) : std::nullopt;
}

bool SeriesBaseline::is_faster(double cost, std::size_t figures) const {
  return exceeds(-1, cost, false_alarm_rate / static_cast<double>(figures));
}

}  // namespace launchmatrix
