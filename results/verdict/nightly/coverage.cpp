#include "results/verdict/nightly/coverage.hpp"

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
    for (const auto& entry : tonight.entries) max_ranks_ = std::max(max_ranks_, entry.ranks);
  }

  std::pair<Change::Kind, std::string> explain(const std::string& cell, const std::string& suite, int ranks) const {
    constexpr auto missing = Change::Kind::missing;
    constexpr auto not_covered = Change::Kind::not_covered;
    const auto launch = launches_.find(cell);
    if (const auto* skip = launch != launches_.end() ? find_result(*launch->second, suite) : nullptr)
      return {missing, "skipped: " + skip->reason};
    if (has(header_.suites, suite)) {
      if (planned_.contains(cell) || (!header_.sweep.finished && !header_.sweep.cell_of(cell).empty()))
        return {missing, "the run stopped before it"};
      if (on_some_nodes_.contains(without_nodes(cell))) return {not_covered, "it ran on other nodes"};
      if (header_.matrix_file.empty() && ranks > max_ranks_)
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
  int max_ranks_ = 0;
};

/// A passing suite can lose a benchmark, some sizes, a metric or the figure of a GPU.
std::vector<const PastSeries*> missing_series(const PastSuite& past, const NightResult& entry,
                                              const NightRange& range) {
  auto measured = list_of<std::set<std::string_view>>(entry.figures, &NightFigure::name);
  const auto hardware = past.known_hardware(entry);
  std::vector<const PastSeries*> missing;
  for (const auto& series : past.series) {
    if (entry.cause.empty() && series.hardware == hardware && !measured.contains(series.name) &&
        std::ranges::any_of(series.observations, [&](const Observation& seen) { return range.contains(seen.night); }))
      missing.push_back(&series);
  }
  return missing;
}

}  // namespace

NightRange nights_in_force(const History& history, std::optional<int> baseline, const CellSuite& part) {
  return baseline ? NightRange{*baseline, *baseline}
                  : NightRange{history.first_night(part), static_cast<int>(history.nights.size()) - 1};
}

std::vector<Change> coverage_changes(const History& history, std::optional<int> baseline, const Run& run,
                                     const Night& tonight) {
  std::map<std::pair<std::string_view, std::string_view>, const NightResult*> entries;
  for (const auto& entry : tonight.entries) entries[{entry.cell, entry.suite}] = &entry;
  const Absences absences(run, tonight);
  std::vector<Change> changes;
  for (const auto& [cell, suites] : history.cells) {
    for (const auto& [suite, past] : suites) {
      const auto range = nights_in_force(history, baseline, {cell, suite});
      if (const auto found = entries.find({cell, suite}); found != entries.end()) {
        for (const auto* series : missing_series(past, *found->second, range))
          changes.push_back({Change::Kind::missing, cell, suite, series->name, "it was not measured"});
      } else if (std::ranges::any_of(past.endings, [&](const auto& ending) { return range.contains(ending.night); })) {
        auto [kind, why] = absences.explain(cell, suite, past.ranks);
        changes.push_back({kind, cell, suite, "", std::move(why)});
      }
    }
  }
  return changes;
}

Strings narrower_bands(const History& history, std::optional<int> baseline, const Night& tonight) {
  std::set<std::string> names;
  for (const auto& entry : tonight.entries) {
    const auto range = nights_in_force(history, baseline, {entry.cell, entry.suite});
    for (const auto* series : missing_series(history.suite(entry.cell, entry.suite), entry, range)) {
      if (series->kind == Figure::Kind::microseconds && !is_key_of_part(series->name)) names.insert(series->name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace launchmatrix
