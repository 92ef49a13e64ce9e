#include "results/compare/recommend.hpp"

#include <fmt/format.h>

namespace launchmatrix {
namespace {

/// Single launches differ by this much without any cause.
constexpr double launch_to_launch_spread = 0.10;

/// Settings that take NCCL off its fastest path, which only a test wants.
constexpr std::array test_only_variables{"NCCL_HOSTID",       "NCCL_P2P_DISABLE=1", "NCCL_SHM_DISABLE=1",
                                         "NCCL_IB_DISABLE=1", "NCCL_NET=Socket",    "NCCL_P2P_LEVEL=LOC",
                                         "FI_PROVIDER=tcp"};

std::string shape_name(const CellRecord& cell) {
  const auto& axes = cell.axes;
  return fmt::format("{}, {} per node{}{}", count_of(hosts_of(cell).size(), "node"),
                     count_of(parse_int(axes.at("tasks_per_node")).value_or(1), "task"),
                     axes.at("memory") == "host" ? ", host memory" : "",
                     axes.at("jobs") == "none" ? "" : ", jobs " + axes.at("jobs"));
}

}  // namespace

std::string describe_change(const CellRecord& from, const CellRecord& to) {
  auto changes =
      list_of(differing_axes(from.axes, to.axes), [&](const auto& axis) { return axis + ": " + to.axes.at(axis); });
  return join(changes, ", ");
}

std::vector<Rounds> fastest_with_ties(std::vector<Rounds> candidates) {
  if (candidates.empty()) return {};
  for (auto& candidate : candidates) {
    if (speed_gap(candidate, candidates.front()).value_or(SpeedGap()).ratio < 1)
      std::swap(candidate, candidates.front());
  }
  const Rounds best = candidates.front();
  std::erase_if(candidates, [&](const Rounds& candidate) {
    const auto gap = speed_gap(candidate, best).value_or(SpeedGap());
    return gap.evidence == SpeedGap::Evidence::beyond_noise ||
           (gap.evidence != SpeedGap::Evidence::within_noise && gap.ratio > 1 + launch_to_launch_spread);
  });
  return candidates;
}

bool can_be_recommended(const CellRecord& cell) {
  const auto script = to_lower(cell.script);
  const auto has_warning = [](const SuiteResult& result) {
    return std::ranges::contains(result.findings, Severity::warning, &Finding::severity);
  };
  return passed_everything(cell) && std::ranges::none_of(cell.results, has_warning) &&
         lookup(cell.axes, "nccl_transport") != "network" &&
         std::ranges::none_of(test_only_variables,
                              [&](const char* setting) { return script.contains("export " + to_lower(setting)); });
}

std::vector<ShapeCells> passing_by_shape(const Run& run) {
  std::vector<ShapeCells> shapes;
  for (auto& rounds : rounds_by_cell(run)) {
    if (!std::ranges::all_of(rounds, [](const CellRecord* round) { return passed_everything(*round); })) continue;
    const auto name = shape_name(*rounds.front());
    auto shape = std::ranges::find(shapes, name, &ShapeCells::shape);
    if (shape == shapes.end()) shape = shapes.insert(shape, {name, {}});
    shape->cells.push_back(std::move(rounds));
  }
  return shapes;
}

}  // namespace launchmatrix
