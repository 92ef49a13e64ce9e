#include <fmt/format.h>

#include <unordered_set>

#include "results/store/run_folder.hpp"

namespace launchmatrix {
namespace {

constexpr int max_rounds = 10'000'000;

std::optional<std::string> damage_in_launch(const CellRecord& launch, const Run& run) {
  const RunHeader& header = run.header;
  if (launch.round < 1 || launch.round > max_rounds) return fmt::format("has the round {}", launch.round);
  for (const char* axis : {"launcher", "nodes", "tasks_per_node", "memory", "jobs"}) {
    if (!launch.axes.contains(axis)) return fmt::format("lacks the axis {}", axis);
  }
  if (keys_of(launch.axes) != keys_of(run.launches.front().axes)) return "has other axes than the first";
  Strings suites;
  for (const auto& result : launch.results) {
    suites.push_back(result.suite);
    if (result.status == Status::fail ? result.findings.empty() : has_error(result.findings))
      return fmt::format("has findings for {} that do not fit its status, {}", result.suite, to_string(result.status));
  }
  if (!std::ranges::is_permutation(suites, header.suites))
    return fmt::format("has results for [{}], and the run's suites are [{}]", join(suites, ", "),
                       join(header.suites, ", "));
  return std::nullopt;
}

}  // namespace

std::optional<std::string> damage_in(const Run& run) {
  const RunHeader& header = run.header;
  if (header.rounds < 1 || header.rounds > max_rounds) return fmt::format("it has {} rounds", header.rounds);
  std::unordered_set<std::string_view> planned;
  for (const auto& id : header.planned) {
    if (!planned.insert(id).second) return fmt::format("the cell \"{}\" is planned twice", id);
  }
  std::unordered_set<std::string_view> launched;
  for (const auto& launch : run.launches) {
    const auto damage = planned.contains(launch.id) ? damage_in_launch(launch, run) : "was never planned";
    if (damage)
      return fmt::format("the cell \"{}\" on line {} of cells.jsonl {}", launch.id, &launch - run.launches.data() + 1,
                         *damage);
    launched.insert(launch.id);
  }
  for (const auto& change : header.nightly.changes) {
    const bool was_measured = change.is_alarm() || change.kind == Change::Kind::newly_fails;
    if (was_measured && (!launched.contains(change.cell) || !has(header.suites, change.suite)))
      return fmt::format("its comparison has a finding for {} in \"{}\", which did not run", change.suite, change.cell);
  }
  return std::nullopt;
}

}  // namespace launchmatrix
