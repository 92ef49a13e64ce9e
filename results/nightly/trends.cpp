#include "results/nightly/trends.hpp"

#include <limits>

#include "results/nightly/history.hpp"

namespace launchmatrix {

Trends read_trends(const RunFolder& folder) {
  const auto header = folder.read_header();
  auto folders = runs_in(folder.path().parent_path(), folder.path());
  if (folders.empty()) return {};
  folders.push_back(folder);
  const auto history = read_history(folders, matrix_key(header.name, header.host_only));

  Trends trends;
  const Setup* before = nullptr;
  for (const auto& [run, started, accepted, setup] : history.nights) {
    auto& night = trends.nights.emplace_back(TrendNight{run, started, !accepted.empty()});
    for (const auto& change : setup_changes(before != nullptr ? *before : setup, setup))
      night.changes.push_back(change.text());
    before = &setup;
  }
  for (const auto& [cell, suites] : history.cells) {
    for (const auto& [suite, past] : suites) {
      for (const auto& [ground, name, kind, observations] : past.series) {
        auto& trend =
            trends.series.emplace_back(Trend{cell, suite, name, ground, kind == Figure::Kind::microseconds ? "µs" : "",
                                             kind == Figure::Kind::higher_is_better});
        trend.values.assign(history.nights.size(), std::numeric_limits<float>::quiet_NaN());
        for (const auto& [cost, night, mark] : observations) {
          trend.values[night] = static_cast<float>(value_at_cost(cost, kind));
          if (mark == Observation::Mark::slower) trend.slower.push_back(night);
        }
      }
    }
  }
  return trends;
}

}  // namespace launchmatrix
