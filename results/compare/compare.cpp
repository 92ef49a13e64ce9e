#include "results/compare/compare.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "results/compare/recommend.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

std::string cores_per_rank(const CellRecord& cell) {
  const auto [least, most] = std::ranges::minmax(cell.ranks | std::views::transform(&Rank::cores));
  return least == most ? count_of(most, "core") : fmt::format("{} to {} cores", least, most);
}

Strings placement_differences(const std::array<CellRecord, 2>& cells, const std::string& axis) {
  const auto& [first, second] = cells;
  if (first.ranks.size() != second.ranks.size() || first.ranks.empty()) return {"the ranks that started"};
  const auto differ = [&](auto member) {
    return !std::ranges::equal(cells[0].ranks, cells[1].ranks, {}, member, member);
  };
  Strings differences;
  if (differ(&Rank::host)) differences.emplace_back("the nodes");
  if (differ(&Rank::cores)) {
    differences.push_back(fmt::format("{} per rank under {} against {} under {}", cores_per_rank(first),
                                      first.axes.at(axis), cores_per_rank(second), second.axes.at(axis)));
  } else if (differ(&Rank::cpus)) {
    differences.emplace_back("which CPUs the ranks have");
  }
  if (differ(&Rank::numa_nodes)) differences.emplace_back("the ranks' NUMA nodes");
  if (differ(&Rank::gpu)) differences.emplace_back("the ranks' GPUs");
  if (differ(&Rank::denied_devices)) differences.emplace_back("the GPUs that ranks may open");
  return differences;
}

std::vector<SeriesGap> speeds_of(const CellPair& pair, const Rounds& first, const Rounds& second) {
  std::vector<SeriesGap> speeds;
  for (const auto& result : pair.cells[0].results) {
    const auto* counterpart = find_result(pair.cells[1], result.suite);
    const auto note = [&](const std::string& name, std::size_t bytes, double one, double other) {
      if (speeds.empty() || speeds.back().name != name || speeds.back().suite != result.suite) {
        const auto gap = speed_gap(first, second, result.suite, name);
        if (!gap) return;
        speeds.push_back({result.suite, name, *gap, bytes, {one, other}});
      }
      auto& series = speeds.back();
      if (std::abs(std::log(one / other)) <= std::abs(std::log(series.widest[0] / series.widest[1]))) return;
      series.widest_bytes = bytes;
      series.widest = {one, other};
    };
    if (counterpart == nullptr) continue;
    for (const auto& point : result.points) {
      const auto* other = find_point(*counterpart, point.benchmark, point.bytes);
      if (other != nullptr && point.skipped.empty()) note(point.benchmark, point.bytes, point.time_us, other->time_us);
    }
    for (const auto& metric : result.metrics) {
      const auto other = std::ranges::find(counterpart->metrics, metric.name, &Metric::name);
      if (other != counterpart->metrics.end()) note(metric.name, 0, metric.value, other->value);
    }
  }
  return speeds;
}

bool warns_of(const CellRecord& cell, CauseId cause) {
  return std::ranges::any_of(cell.results,
                             [&](const SuiteResult& result) { return has_cause(result.findings, cause); });
}

std::string conclude(const CellPair& pair, const std::string& axis) {
  if (pair.speeds.empty()) return "They have no passing figure in common.";
  const auto size = [](const SeriesGap& series) {
    return std::pair(series.gap.evidence == SpeedGap::Evidence::beyond_noise, std::abs(std::log(series.gap.ratio)));
  };
  const auto& largest = *std::ranges::max_element(pair.speeds, {}, size);
  if (largest.gap.evidence == SpeedGap::Evidence::within_noise) return "No difference is beyond noise.";
  const auto& slower = pair.cells[largest.gap.ratio > 1 ? 0 : 1];
  const auto& faster = pair.cells[largest.gap.ratio > 1 ? 1 : 0];
  auto text = fmt::format("{} {} takes {} times as long under {}", largest.suite, largest.name,
                          format_figure(std::max(largest.gap.ratio, 1 / largest.gap.ratio)), slower.axes.at(axis));
  if (largest.gap.evidence != SpeedGap::Evidence::beyond_noise) {
    return text + ", but telling that from noise takes three launches of each on the same nodes: run with --repeat 3.";
  }
  if (pair.placement_differences.empty())
    return text + fmt::format(". The placement is the same, so this is due to the {} itself.", axis);
  text += fmt::format(". That goes with the placement, so it is not put down to the {} itself: ", axis);
  if (std::ranges::all_of(slower.ranks, [](const Rank& rank) { return rank.cores == 1; }) &&
      std::ranges::all_of(faster.ranks, [](const Rank& rank) { return rank.cores > 1; })) {
    return text + fmt::format("{} leaves each rank one core (cpu-binding-one-core).", slower.axes.at(axis));
  }
  if (warns_of(slower, "gpu-far-from-cpu") && !warns_of(faster, "gpu-far-from-cpu")) {
    return text + fmt::format("{} puts ranks far from their GPUs (gpu-far-from-cpu).", slower.axes.at(axis));
  }
  return text + join(pair.placement_differences, "; ") + ".";
}

ShapeSummary summarise_shape(const ShapeCells& shape, const Strings& values, const std::string& axis) {
  ShapeSummary summary{shape.shape};
  std::vector<Rounds> champions;
  for (const auto& value : values) {
    auto own = shape.cells;
    std::erase_if(own, [&](const Rounds& rounds) { return rounds.front()->axes.at(axis) != value; });
    auto& best = summary.best.emplace_back(BestCell{value});
    for (const auto& rounds : own = fastest_with_ties(own)) best.tied.push_back(*rounds.front());
    if (!own.empty()) champions.push_back(own.front());
  }
  for (const auto& rounds : fastest_with_ties(champions)) summary.winners.push_back(rounds.front()->axes.at(axis));
  return summary;
}

}  // namespace

Comparison compare_by(const Run& run, const std::string& axis) {
  Comparison comparison{axis};
  std::map<std::pair<Axes, Strings>, Rounds> firsts;
  Strings values;
  for (const auto& rounds : rounds_by_cell(run)) {
    const auto& results = rounds.front()->results;
    if (std::ranges::all_of(results, [](const SuiteResult& result) { return result.status == Status::skip; })) continue;
    auto others = rounds.front()->axes;
    if (!has(values, others.at(axis))) values.push_back(others.at(axis));
    others.erase(axis);
    const bool swept = !run.header.sweep.cell_of(rounds.front()->id).empty();
    const auto [first, is_first] = firsts.try_emplace({others, swept ? rounds.front()->nodes : Strings()}, rounds);
    if (is_first) continue;
    auto& pair = comparison.pairs.emplace_back(
        CellPair{{merge_rounds(first->second), merge_rounds(rounds)}, {first->second.size(), rounds.size()}});
    pair.placement_differences = placement_differences(pair.cells, axis);
    pair.speeds = speeds_of(pair, first->second, rounds);
    pair.conclusion = conclude(pair, axis);
  }
  // Neither nodes nor shapes can be ranked against each other.
  if (run.header.sweep.covers_nodes() || has(Strings{"nodes", "tasks_per_node", "memory", "jobs"}, axis))
    return comparison;
  for (const auto& shape : passing_by_shape(run)) comparison.shapes.push_back(summarise_shape(shape, values, axis));
  return comparison;
}

}  // namespace launchmatrix
