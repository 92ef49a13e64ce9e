#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <ranges>

#include "results/compare/figures.hpp"
#include "results/compare/speed.hpp"
#include "results/record/cell.hpp"
#include "results/verdict/sweep/assess_sweep.hpp"
#include "results/verdict/sweep/sweep_state.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t early_launches = 3;
constexpr int min_repeats = 8;
/// The smallest drift that counts. It is above the threshold between twins, since a healthy GPU loses some of its boost
/// clock as it warms up.
constexpr double min_drift = 0.15;
constexpr double min_drift_deviations = 4;
constexpr std::size_t min_late_launches = 3;
constexpr std::ptrdiff_t max_drift_retries = 16;
/// The chance of a false alarm in a run, which all of its series share.
constexpr double false_drift_rate = 0.002;
/// The whole launch is named instead of its worst part if it has more than this share of that part's slowdown.
constexpr double whole_launch_share = 0.75;

/// One figure over the launches of one cell on the same nodes.
struct DriftSeries {
  Figure figure;
  Rounds launches;
  Samples costs;
  double early_cost = 0;
};

/// By the cell, the suite, the figure and the type of node. The series of twins tell how often a launch is slow by
/// chance.
using DriftFamilies =
    std::map<std::tuple<std::string_view, std::string, std::string, std::size_t>, std::map<Strings, DriftSeries>>;

/// Pairs change partners in every round, so a sweep of them has one series, of each round's fastest pair.
DriftFamilies gather_series(const Run& run) {
  const Sweep& sweep = run.header.sweep;
  Rounds launches;
  for (const auto& launch : run.launches) launches.push_back(&launch);
  std::ranges::stable_sort(launches, {}, &CellRecord::round);
  std::map<std::string, std::size_t> types;
  for (const auto& node : swept_nodes(run.header.nodes)) types[node.name] = node.type;
  DriftFamilies families;
  for (const auto* launch : launches) {
    const std::string_view cell = sweep.cell_of(launch->id).empty() ? launch->id : sweep.cell_of(launch->id);
    const auto hosts = has(sweep.pair_cells, cell) ? Strings() : launch->nodes;
    for (const auto& result : launch->results) {
      for (auto& figure : result.status == Status::pass ? figures_of(result) : Figures()) {
        auto& series = families[{cell, result.suite, figure.key(), hosts.empty() ? 0 : types[hosts.front()]}][hosts];
        if (!hosts.empty() || series.launches.empty() || series.launches.back()->round != launch->round) {
          series.launches.push_back(launch);
          series.costs.push_back(figure.cost());
        } else if (figure.cost() < series.costs.back()) {
          std::tie(series.launches.back(), series.costs.back()) = std::pair(launch, figure.cost());
        }
        series.figure = std::move(figure);
      }
    }
  }
  for (auto& family : std::views::values(families)) {
    std::erase_if(family, [](const auto& entry) { return entry.second.costs.size() <= early_launches; });
    Samples early_costs;
    for (auto& series : std::views::values(family))
      early_costs.push_back(series.early_cost = median({series.costs.begin(), series.costs.begin() + early_launches}));
    // The reference is at least the twins' median, so that a few fast first launches do not look like a slowdown.
    const double twins_cost = family.empty() ? 0 : median(early_costs);
    for (auto& series : std::views::values(family)) series.early_cost = std::max(series.early_cost, twins_cost);
  }
  return families;
}

/// The tail of a series, from `first` on, in which most launches are slow. It is empty if there is no such tail.
struct SlowEnd {
  std::size_t first = 0;
  Samples slow_costs;
  std::size_t spikes_before = 0;
};

SlowEnd slow_end_of(const DriftSeries& series, double noise) {
  const auto& costs = series.costs;
  const double step = series.figure.kind == Figure::Kind::microseconds ? min_step_us / std::exp(series.early_cost) : 0;
  const double slow_above =
      series.early_cost + std::max(std::log1p(std::max(min_drift, step)), min_drift_deviations * noise);
  SlowEnd end{costs.size()};
  int lead = 0;
  int best_lead = 0;
  for (auto i = costs.size(); i-- > early_launches;) {
    lead += costs[i] > slow_above ? 1 : -1;
    if (lead > best_lead) std::tie(best_lead, end.first) = std::pair(lead, i);
  }
  for (std::size_t i = 0; i < costs.size(); ++i) {
    if (costs[i] > slow_above && i >= end.first) end.slow_costs.push_back(costs[i]);
    if (costs[i] > slow_above && i < end.first) ++end.spikes_before;
  }
  return end;
}

double noise_of(const std::map<Strings, DriftSeries>& family) {
  Samples steps;
  for (const auto& series : std::views::values(family)) {
    for (std::size_t i = 1; i < series.costs.size(); ++i)
      steps.push_back((series.costs[i] - series.costs[i - 1]) / std::numbers::sqrt2);
  }
  return robust_stddev(steps);
}

struct Drift {
  const DriftSeries* series = nullptr;
  SlowEnd end;
  bool confirmed = false;

  double slowdown() const { return median(end.slow_costs) - series->early_cost; }
};

/// Keyed by the cell, the nodes and the suite.
using Drifts = std::map<std::tuple<std::string_view, Strings, std::string>, std::vector<Drift>>;

Drifts find_drifts(const DriftFamilies& families) {
  std::size_t series_count = 0;
  for (const auto& family : std::views::values(families)) series_count += family.size();
  Drifts drifts;
  for (const auto& [key, family] : families) {
    if (family.empty()) continue;
    const double noise = noise_of(family);
    std::vector<SlowEnd> ends;
    double spikes = 1;
    double launches = 1;
    for (const auto& series : std::views::values(family)) {
      const SlowEnd& end = ends.emplace_back(slow_end_of(series, noise));
      spikes += static_cast<double>(end.spikes_before);
      launches += static_cast<double>(end.first);
    }
    for (const auto& [entry, end] : std::views::zip(family, ends)) {
      const auto& [hosts, series] = entry;
      const auto late = std::span(series.launches).subspan(end.first);
      // Retries are made for one figure, and must not raise doubts about the others.
      if (std::ranges::all_of(late, &CellRecord::retry)) continue;
      const double probability = binomial_tail(end.slow_costs.size(), late.size(), spikes / launches) *
                                 static_cast<double>(series_count * series.costs.size());
      drifts[{std::get<0>(key), hosts, std::get<1>(key)}].push_back(
          {&series, end, end.slow_costs.size() >= min_late_launches && probability < false_drift_rate});
    }
  }
  return drifts;
}

/// `drifts` are those of one suite on the same nodes. It names the worst part, unless the whole is nearly as bad.
std::string describe(const std::vector<Drift>& drifts, const Drift& worst, const std::string& nodes) {
  const auto whole = std::ranges::find_if(drifts, [&](const Drift& drift) {
    return !drift.series->figure.part && drift.series->figure.name == worst.series->figure.name &&
           drift.slowdown() > whole_launch_share * worst.slowdown();
  });
  const auto& [series, end, confirmed] = whole != drifts.end() ? *whole : worst;
  const Figure& figure = series->figure;
  const auto value_at = [&](double cost) { return format_value(value_at_cost(cost, figure.kind), figure.kind); };
  return fmt::format("{} went from {} in the first launches to {} in {} of the last {}, on {}.", figure.name,
                     value_at(series->early_cost), value_at(median(end.slow_costs)), end.slow_costs.size(),
                     series->costs.size() - end.first,
                     figure.part ? name_of_part(*series->launches.back(), *figure.part) : nodes);
}

}  // namespace

void assess_drift(const Run& run, Assessment& assessment) {
  const RunHeader& header = run.header;
  if (header.sweep.duration_s == 0 && header.rounds < min_repeats) return;
  const auto families = gather_series(run);
  for (const auto& [key, drifts] : find_drifts(families)) {
    const auto& [cell, hosts, suite] = key;
    const Drift& worst = *std::ranges::max_element(
        drifts, {}, [](const Drift& drift) { return std::pair(drift.confirmed, drift.slowdown()); });
    const CellRecord& last = *worst.series->launches.back();
    const auto evidence = describe(drifts, worst, hosts.empty() ? "every pair" : join(hosts, ", "));
    const bool is_shared = on_shared_node(last, header.nodes);
    if (worst.confirmed && !is_shared) {
      auto finding = make_finding("slowed-over-time", evidence, Confidence::likely);
      if (hosts.empty()) {
        assessment.run_findings.push_back(std::move(finding));
      } else {
        assessment.findings.push_back({last.id, suite, std::move(finding)});
      }
      continue;
    }
    const auto late = std::span(worst.series->launches).subspan(worst.end.first);
    if (!worst.confirmed && std::ranges::count(late, true, &CellRecord::retry) < max_drift_retries)
      assessment.to_measure_again.insert(last.id);
    assessment.claims.push_back(
        Claim::unproven(Claim::Kind::launch, last.id,
                        fmt::format("In {} of {}, {} {}", suite, cell, evidence,
                                    is_shared ? "Other jobs may share the node." : "That is not settled.")));
  }
}

}  // namespace launchmatrix
