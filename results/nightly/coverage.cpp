#include "results/nightly/coverage.hpp"

#include <set>

namespace launchmatrix {
namespace {

/// Tells why a run has no result for a suite of a cell.
class Absences {
 public:
  Absences(const Run& run, const Night& tonight)
      : header_(run.header), planned_(header_.planned.begin(), header_.planned.end()) {
    for (const auto& id : header_.planned) on_some_nodes_.insert(without_nodes(id));
    for (const auto& launch : run.launches) launches_[launch.id] = &launch;
    for (const auto& reading : tonight.readings) most_ranks_ = std::max(most_ranks_, reading.ranks);
  }

  std::pair<Change::Kind, std::string> explain(const std::string& cell, const std::string& suite, int ranks) const {
    constexpr auto missing = Change::Kind::missing;
    constexpr auto not_covered = Change::Kind::not_covered;
    const auto launch = launches_.find(cell);
    if (const auto* skip = launch != launches_.end() ? find_result(*launch->second, suite) : nullptr)
      return {launch->second->too_large ? not_covered : missing, "skipped: " + skip->reason};
    if (has(header_.suites, suite)) {
      if (planned_.contains(cell) || (!header_.sweep.finished && !header_.sweep.cell_of(cell).empty()))
        return {missing, "the run stopped before it"};
      if (on_some_nodes_.contains(without_nodes(cell))) return {not_covered, "it ran on other nodes"};
      if (header_.matrix_file.empty() && ranks > most_ranks_)
        return {not_covered, "the built-in matrix is smaller here"};
    }
    if (!header_.selection.empty()) return {not_covered, "left out by --only"};
    return {missing, "it is no longer in the matrix"};
  }

 private:
  const RunHeader& header_;
  std::set<std::string_view> planned_;
  std::set<std::string_view> on_some_nodes_;
  std::map<std::string_view, const CellRecord*> launches_;
  int most_ranks_ = 0;
};

/// A passing suite can lose a benchmark, some sizes or a metric.
void add_missing_figures(const PastSuite& past, const NightResult& reading, const NightRange& range,
                         std::vector<Change>& changes) {
  for (const auto& series : past.series) {
    if (series.ground != reading.ground || std::ranges::count(reading.figures, series.name, &Figure::name) > 0)
      continue;
    if (std::ranges::any_of(series.observations, [&](const Observation& seen) { return range.contains(seen.night); }))
      changes.push_back({Change::Kind::missing, reading.cell, reading.suite, series.name, "it was not measured"});
  }
}

}  // namespace

std::vector<Change> coverage_changes(const History& history, const NightRange& range, const Run& run,
                                     const Night& tonight) {
  std::map<std::pair<std::string_view, std::string_view>, const NightResult*> readings;
  for (const auto& reading : tonight.readings) readings[{reading.cell, reading.suite}] = &reading;
  const Absences absences(run, tonight);
  std::vector<Change> changes;
  for (const auto& [cell, suites] : history.cells) {
    for (const auto& [suite, past] : suites) {
      if (const auto found = readings.find({cell, suite}); found != readings.end()) {
        if (found->second->cause.empty()) add_missing_figures(past, *found->second, range, changes);
      } else if (std::ranges::any_of(past.endings, [&](const auto& ending) { return range.contains(ending.night); })) {
        auto [kind, why] = absences.explain(cell, suite, past.ranks);
        changes.push_back({kind, cell, suite, "", std::move(why)});
      }
    }
  }
  return changes;
}

}  // namespace launchmatrix
