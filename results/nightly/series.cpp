#include "results/nightly/series.hpp"

#include <cmath>

#include "results/speed.hpp"

namespace launchmatrix {
namespace {

/// The chance of any false alarm on an unchanged night, which all of its figures share.
constexpr double false_alarm_chance = 0.007;
/// The most nights that a baseline is made of. Later ones never move it.
constexpr std::size_t baseline_nights = 30;
constexpr double assumed_noise = 0.05;
constexpr std::size_t start_nights = 5;

/// The costs of the first usual nights from `first` on.
template <class Iterator>
void add_usual_costs(Iterator first, const Iterator& last, Samples& costs) {
  for (; first != last && costs.size() < baseline_nights; ++first) {
    if (first->mark == Observation::Mark::usual) costs.push_back(first->cost);
  }
}

/// A drift that begins at once widens the scatter of the baseline's nights, but not the steps between them.
Scatter scatter_at_start(const Samples& costs) {
  if (costs.size() < 2 * start_nights) return {};
  Samples steps;
  for (std::size_t i = 1; i < costs.size(); ++i) steps.push_back(costs[i] - costs[i - 1]);
  const auto scatter = scatter_without_spikes(steps);
  // Neighbouring steps share a night, which costs a third of their worth.
  return {median({costs.begin(), costs.begin() + start_nights}), scatter.deviation / std::sqrt(2.0),
          2 * scatter.count / 3};
}

}  // namespace

SeriesBaseline::SeriesBaseline(const Observations& history, std::size_t anchor, bool chosen, bool alone) {
  const auto first = history.begin() + static_cast<std::ptrdiff_t>(anchor);
  Samples costs;
  if (chosen) costs.push_back(first->cost);
  if (!alone) add_usual_costs(first + (chosen ? 1 : 0), history.end(), costs);
  if (costs.empty()) return;
  level_ = scatter_without_spikes(costs);
  start_ = scatter_at_start(costs);

  freedom_ = level_.count - 1;
  double squares = std::pow(level_.deviation, 2) * static_cast<double>(freedom_);
  Samples others;
  if (costs.size() < baseline_nights)
    add_usual_costs(alone ? history.rbegin() : std::make_reverse_iterator(first), history.rend(), others);
  if (!others.empty()) {
    const auto earlier = scatter_without_spikes(others);
    freedom_ += earlier.count - 1;
    squares += std::pow(earlier.deviation, 2) * static_cast<double>(earlier.count - 1);
  }
  noise_ = std::sqrt(squares / static_cast<double>(std::max<std::size_t>(freedom_, 1)));

  for (auto night = history.end() - 1; !alone && night > first && recent_.size() < 2; --night) {
    if (night->mark != Observation::Mark::bad) recent_.push_back(*night);
  }
}

double SeriesBaseline::limit(double chance, double draws) const {
  // With few nights Student's t is so wide that it would let anything pass.
  double reach = student_limit(chance, 1000) * std::max(assumed_noise, 2 * noise_);
  if (knows_noise()) reach = std::min(reach, student_limit(chance, freedom_) * noise_);
  return std::max(least_difference, reach * std::sqrt(1 / draws + 1 / static_cast<double>(level_.count)));
}

bool SeriesBaseline::exceeds(double sign, double cost, double chance) const {
  const double for_one = limit(0.6 * chance, 1);
  const double tonight = sign * (cost - level_.centre);
  if (tonight > for_one) return true;
  if (recent_.size() < 2) return false;

  // Three nights show a smaller step, if each has its share in it: a spike must not carry two usual nights.
  double least = tonight;
  double sum = tonight;
  for (const auto& night : recent_) {
    const double excess = sign * (night.cost - level_.centre);
    if (sign > 0 && excess > for_one && night.mark != Observation::Mark::slower) return false;
    least = std::min(least, excess);
    sum += excess;
  }
  const double for_three = limit(0.35 * chance, 3);
  if (sum / 3 > for_three && least > 0.6 * for_three) return true;
  // The median of five nights is as sure as the mean of three.
  return start_.count > 0 && least + sign * (level_.centre - start_.centre) >
                                 std::max(least_difference, student_limit(0.05 * chance, start_.count) *
                                                                start_.deviation * std::sqrt(2.0 / 3));
}

SeriesBaseline::Shift SeriesBaseline::shift(double cost, std::size_t figures) const {
  const double chance = false_alarm_chance / static_cast<double>(figures);
  return exceeds(1, cost, chance) ? Shift::slower : exceeds(-1, cost, chance) ? Shift::faster : Shift::none;
}

}  // namespace launchmatrix
