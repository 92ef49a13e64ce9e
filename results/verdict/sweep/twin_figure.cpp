#include "results/verdict/sweep/twin_figure.hpp"

#include <cmath>
#include <numbers>
#include <ranges>

#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

/// The chance, for each test, that a whole sweep reports a healthy node.
constexpr double false_naming_rate = 0.001;
/// With fewer twins than this, or fewer pairs in a round, little is known of how good ones differ.
constexpr std::size_t enough_twins = 4;
constexpr double slowdown_among_enough = 0.10;
constexpr double slowdown_among_few = 0.25;
/// The largest threshold, about log(3): three times as slow is an outlier however noisy the twins are.
constexpr double max_threshold = 1.1;
/// A smaller slowdown than this many deviations of the noise would take too many rounds to show.
constexpr double min_deviations = 2.5;
/// What the switches between two distant nodes add.
constexpr double switch_hops_us = 1.5;
constexpr std::size_t many_twins = 100;
constexpr std::size_t max_dof = 200;
/// About 1 / 0.7, since a lasting slowdown is reported from 0.7 of the threshold (see slow_launches.cpp).
constexpr double twin_spread_margin = 1.4;
/// A quantile that takes the lower of two neighbouring samples, so that half of the twins can be slow without moving
/// the median.
double lower_quantile(Samples samples, double share) {
  const auto nth = samples.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(samples.size() - 1));
  std::ranges::nth_element(samples, nth);
  return *nth;
}

bool is_planned(const LaunchSample& sample) { return !sample.launch->retry; }

/// The values of `member` for each unit that serves as a reference. With many twins, retries are left out, since each
/// shift of the reference would raise new suspects. Pairs that ran only as retries are used only if twins are few.
std::vector<Samples> reference_units(const TwinFigure& figure, double LaunchSample::* member, std::size_t twins) {
  const auto has_planned = [](const auto& unit) { return std::ranges::any_of(unit, is_planned); };
  const bool takes_all = twins < enough_twins || std::ranges::none_of(std::views::values(figure.units), has_planned);
  std::vector<Samples> units;
  for (const auto& unit : std::views::values(figure.units)) {
    if (!takes_all && !has_planned(unit)) continue;
    auto& values = units.emplace_back();
    for (const auto& sample : unit) {
      if (takes_all || twins < many_twins || is_planned(sample)) values.push_back(sample.*member);
    }
  }
  return units;
}

Samples medians_of(const std::vector<Samples>& units) {
  return list_of<Samples>(units, [](const auto& unit) { return median(unit); });
}

/// Subtracts a round's common slowdown from its samples. If the nodes that began well are slower too, the whole cluster
/// was slow in that round.
void discount_slow_rounds(TwinFigure& figure, double min_slowdown) {
  std::map<std::size_t, const LaunchSample*> first;
  for (const auto& [nodes, unit] : figure.units) {
    for (const auto node : nodes) {
      auto& earliest = first.try_emplace(node, &unit.front()).first->second;
      if (unit.front().launch->round < earliest->launch->round) earliest = &unit.front();
    }
  }
  std::map<int, Samples> controls;
  for (const auto& [nodes, unit] : figure.units) {
    for (const auto& sample : unit) {
      const auto began_well = [&](std::size_t node) {
        return first[node] != &sample && first[node]->excess < min_slowdown / 2;
      };
      if (std::ranges::all_of(nodes, began_well)) controls[sample.launch->round].push_back(sample.excess);
    }
  }
  std::map<int, double> shifts;
  for (const auto& [round, excesses] : controls) {
    if (excesses.size() > 1 && lower_quantile(excesses, 0.25) > min_slowdown / 3)
      shifts[round] = lower_quantile(excesses, 0.5);
  }
  for (auto& unit : std::views::values(figure.units)) {
    for (auto& sample : unit) sample.excess -= shifts[sample.launch->round];
  }
}

/// The standard deviation of lasting differences between healthy twins, beyond what launch `noise` explains.
double stddev_between_twins(const std::vector<Samples>& units, double noise, std::size_t dof) {
  constexpr double variance_of_its_square = 5.4;
  const auto count = static_cast<double>(units.size());
  double from_noise = 0;
  for (const auto& unit : units)
    from_noise +=
        noise * noise * (unit.size() > 2 ? std::numbers::pi / 2 : 1) / static_cast<double>(unit.size()) / count;
  auto distances = medians_of(units);
  for (double& distance : distances) distance = std::abs(distance);
  const double scatter = lower_quantile(distances, 0.5) / median_absolute_of_normal;
  // Both variances are estimates. Allow for their standard error, which would otherwise raise the threshold.
  const double error = std::sqrt(variance_of_its_square / count + 2 / static_cast<double>(dof));
  return std::sqrt(std::max(0.0, scatter * scatter - from_noise * std::exp(3 * error)));
}

}  // namespace

std::set<std::size_t> TwinFigure::nodes() const {
  std::set<std::size_t> all;
  for (const auto& indices : std::views::keys(units)) all.insert(indices.begin(), indices.end());
  return all;
}

Calibration calibrate(TwinFigure& figure, std::size_t figure_count) {
  const auto node_count = figure.nodes().size();
  const auto twins = node_count / figure.width();
  // One bad node in four spoils half of the pairs.
  const double share = figure.width() == 2 && twins < enough_twins ? 0.25 : 0.5;
  const double typical_cost = lower_quantile(medians_of(reference_units(figure, &LaunchSample::cost, twins)), share);
  for (auto& unit : std::views::values(figure.units)) {
    for (auto& sample : unit) sample.excess = sample.cost - typical_cost;
  }
  const double step_us = figure.kind != Figure::Kind::microseconds ? 0
                         : figure.width() == 2                     ? switch_hops_us
                                                                   : min_step_us;
  const double least = std::log1p(
      std::max(twins < enough_twins ? slowdown_among_few : slowdown_among_enough, step_us / std::exp(typical_cost)));
  discount_slow_rounds(figure, least);

  // Until units have been launched twice, all of their scatter counts as noise.
  const auto units = reference_units(figure, &LaunchSample::excess, twins);
  Samples excesses;
  for (const auto& unit : units) append(excesses, unit);
  SlownessTest test{.noise = robust_stddev(excesses),
                    .dof = std::clamp<std::size_t>(excesses.size() - 1, 2, max_dof),
                    .twins = units.size(),
                    .probability = false_naming_rate / static_cast<double>(figure_count * node_count)};
  Samples steps;
  for (const auto& unit : std::views::values(figure.units)) {
    for (std::size_t i = 1; i < unit.size(); ++i)
      steps.push_back((unit[i].excess - unit[i - 1].excess) / std::numbers::sqrt2);
  }
  double between_twins = 0;
  if (steps.size() >= 3) {
    if (const double noise = robust_stddev(steps); noise < test.noise)
      std::tie(test.noise, test.dof) = std::pair(noise, std::min(steps.size(), max_dof));
    // A healthy twin in the tail of that distribution must stay below the smallest slowdown that is reported.
    if (twins >= enough_twins)
      between_twins = twin_spread_margin * t_quantile(test.probability, nearly_normal_dof) *
                      stddev_between_twins(units, test.noise, std::min(test.dof, steps.size()));
  }
  test.threshold = std::max(least, std::min(std::max(min_deviations * test.noise, between_twins), max_threshold));
  test.noise = std::min(test.noise, test.threshold / min_deviations);
  return {typical_cost, test};
}

}  // namespace launchmatrix
