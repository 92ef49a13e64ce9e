#include "results/verdict/nightly/trends.hpp"

#include <limits>

#include "results/verdict/nightly/history.hpp"

namespace launchmatrix {

Trends read_trends(const RunFolder& folder) {
  const auto header = folder.read_header();
  auto folders = runs_in(folder.path().parent_path(), folder.path());
  if (folders.empty()) return {};
  folders.push_back(folder);
  const auto history = read_history(folders, matrix_key(header.name, header.host_only));

  Trends trends;
  const Setup* before = nullptr;
  for (const auto& [run, started, accepted, setup, baseline_start] : history.nights) {
    auto& night =
        trends.nights.emplace_back(TrendNight{run, started, !accepted.whole.empty() || !accepted.parts.empty()});
    for (const auto& change : setup_changes(before != nullptr ? *before : setup, setup))
      night.changes.push_back(change.text());
    before = &setup;
  }
  for (const auto& [cell, suites] : history.cells) {
    for (const auto& [suite, past] : suites) {
      for (const auto& [hardware, name, kind, observations] : past.series) {
        const auto is_alarm = [](const Observation& night) {
          return night.mark == Observation::Mark::slower || night.mark == Observation::Mark::intermittent;
        };
        // A curve for every GPU would bury the others.
        if (is_key_of_part(name) && std::ranges::none_of(observations, is_alarm)) continue;
        auto& trend = trends.series.emplace_back(Trend{cell, suite, name, hardware.describe(),
                                                       kind == Figure::Kind::microseconds ? "µs" : "",
                                                       kind == Figure::Kind::higher_is_better});
        trend.values.assign(history.nights.size(), std::numeric_limits<float>::quiet_NaN());
        for (const auto& seen : observations) {
          trend.values[seen.night] = static_cast<float>(value_at_cost(seen.cost, kind));
          if (is_alarm(seen)) trend.slower.push_back(seen.night);
        }
      }
    }
  }
  return trends;
}

}  // namespace launchmatrix
