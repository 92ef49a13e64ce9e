#include "results/compare/speed.hpp"

#include <cmath>
#include <set>

#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

void add_log_ratios(const SuiteResult& first, const SuiteResult& second, const std::string& name, Samples& logs) {
  for (const auto& point : first.points) {
    // The ipc suite's copy is a reference measurement, not work that the launch does.
    if (!point.skipped.empty() || (name.empty() ? point.benchmark == "copy" : point.benchmark != name)) continue;
    if (const auto* other = find_point(second, point.benchmark, point.bytes))
      logs.push_back(std::log(point.time_us / other->time_us));
  }
  for (const auto& metric : first.metrics) {
    const auto other = std::ranges::find(second.metrics, metric.name, &Metric::name);
    if ((!name.empty() && metric.name != name) || other == second.metrics.end() || metric.value <= 0 ||
        other->value <= 0)
      continue;
    logs.push_back(std::log(metric.value / other->value) * (metric.better == Better::higher ? -1 : 1));
  }
}

/// Each round's time against `reference`.
Samples relative_times(const Rounds& rounds, const CellRecord& reference, const std::string& suite,
                       const std::string& name) {
  Samples times;
  for (const auto* round : rounds) {
    Samples logs;
    for (const auto& result : round->results) {
      const auto* other = find_result(reference, result.suite);
      if ((suite.empty() || result.suite == suite) && other != nullptr && result.status == Status::pass)
        add_log_ratios(result, *other, name, logs);
    }
    if (!logs.empty()) times.push_back(std::exp(mean(logs)));
  }
  return times;
}

/// The first cell's figures that the second has too, so that both are averaged over the same ones.
CellRecord common_figures(const CellRecord& first, const CellRecord& second) {
  CellRecord common{.results = first.results};
  for (auto& result : common.results) {
    const auto* other = find_result(second, result.suite);
    const bool both = other != nullptr && other->status == Status::pass && result.status == Status::pass;
    std::erase_if(result.points, [&](const Point& point) {
      return !both || find_point(*other, point.benchmark, point.bytes) == nullptr;
    });
    if (!both) result.metrics.clear();
  }
  return common;
}

}  // namespace

std::optional<double> time_ratio(const SuiteResult& first, const SuiteResult& second) {
  Samples logs;
  add_log_ratios(first, second, "", logs);
  return logs.empty() ? std::nullopt : std::optional(std::exp(mean(logs)));
}

bool on_shared_node(const CellRecord& cell, const Nodes& nodes) {
  return std::ranges::any_of(nodes, [&](const Node& node) { return node.shared && has(cell.nodes, node.name); });
}

Strings hosts_of(const CellRecord& cell) {
  auto hosts = list_of<std::set<std::string>>(cell.ranks, &Rank::host);
  return {hosts.begin(), hosts.end()};
}

std::optional<SpeedGap> speed_gap(const Rounds& first, const Rounds& second, const std::string& suite,
                                  const std::string& name) {
  const auto reference = common_figures(*first.front(), *second.front());
  const auto one = relative_times(first, reference, suite, name);
  const auto other = relative_times(second, reference, suite, name);
  if (one.empty() || other.empty()) return std::nullopt;

  SpeedGap gap{median(one) / median(other)};
  const auto hosts = hosts_of(*first.front());
  const auto ran_there = [&](const CellRecord* round) { return hosts_of(*round) == hosts; };
  if (!std::ranges::all_of(first, ran_there) || !std::ranges::all_of(second, ran_there)) {
    gap.evidence = SpeedGap::Evidence::other_nodes;
  } else if (std::min(one.size(), other.size()) >= 3) {
    const bool real = differ_significantly(one, other) && std::abs(std::log(gap.ratio)) > min_difference;
    gap.evidence = real ? SpeedGap::Evidence::beyond_noise : SpeedGap::Evidence::within_noise;
  }
  return gap;
}

}  // namespace launchmatrix
