#include <array>
#include <set>

#include "results/reports/cause_groups.hpp"
#include "results/reports/headline.hpp"
#include "results/reports/html/page_data.hpp"
#include "results/reports/summary.hpp"
#include "results/store/json.hpp"

namespace launchmatrix {
namespace {

Strings varying_axes(const std::vector<CellRecord>& cells) {
  std::set<std::string> names;
  for (const auto& cell : cells) {
    for (const auto& name : differing_axes(cell.axes, cells.front().axes)) names.insert(name);
  }
  return {names.begin(), names.end()};
}

/// For each benchmark, rows of bytes, µs, the ends of its interval, and bus GB/s.
nlohmann::json curves_of(const SuiteResult& result) {
  auto curves = nlohmann::json::object();
  for (const auto& point : result.points) {
    if (!point.skipped.empty()) continue;
    curves[point.benchmark].push_back({point.bytes, shortened(point.time_us), shortened(point.time_us_ci[0]),
                                       shortened(point.time_us_ci[1]), shortened(point.bus_gb_per_s)});
  }
  return curves;
}

nlohmann::json page_ranks(const std::vector<Rank>& ranks, PageStore& store) {
  auto listed = nlohmann::json::array();
  for (const auto& rank : ranks) {
    listed.push_back({{"rank", rank.rank},
                      {"job", rank.job},
                      {"host", rank.host},
                      {"cpus", rank.cpus},
                      {"numa", rank.numa_nodes},
                      {"mask", rank.visible_devices.value_or("unset")},
                      {"gpu", rank.gpu},
                      {"sees", store.add(uuids_of(rank.gpus))},
                      {"mps", !rank.mps   ? ""
                              : *rank.mps ? "on"
                                          : "off"}});
  }
  return listed;
}

nlohmann::json page_logs(const CellRecord& cell, const Rounds& launches, const fs::path& folder) {
  Findings findings;
  for (const auto& result : cell.results) append(findings, result.findings);
  auto logs = nlohmann::json::array();
  for (const auto& name : worst_round(launches).logs) {
    if (logs.size() < max_logs_listed)
      logs.push_back({{"name", name}, {"excerpt", read_log_excerpt(folder, name, findings)}});
  }
  return logs;
}

class CellWriter {
 public:
  CellWriter(const Run& run, const JudgedRun& judged, PageStore& store)
      : cells_(judged.cells), sweep_(run.header.sweep), launches_(launches_by_id(run)), store_(store) {}

  nlohmann::json entry(const CellRecord& cell, const Strings& axes, const fs::path& folder) {
    const auto& launches = launches_.at(cell.id);
    nlohmann::json detail{{"line", shell_join(cell.launch_line)},
                          {"command", shell_join(cell.command)},
                          {"ranks", store_.add(page_ranks(cell.ranks, store_))},
                          {"logs", page_logs(cell, launches, folder)},
                          {"results", nlohmann::json::array()}};
    nlohmann::json listed{{"id", cell.id}, {"axes", nlohmann::json::array()}, {"results", nlohmann::json::array()}};
    for (const auto& axis : axes) listed["axes"].push_back(lookup(cell.axes, axis).value_or(""));
    if (!sweep_.cell_of(cell.id).empty()) listed["nodes"] = cell.nodes;
    for (const auto& result : cell.results) {
      const bool warns = !disturbances_of(result).empty() ||
                         std::ranges::count(result.findings, Severity::warning, &Finding::severity) > 0;
      listed["results"].push_back({result.suite, outcome_of(result), headline_of(result), warns});
      detail["results"].push_back(result_detail(cell, result, launches));
    }
    listed["detail"] = store_.add(detail);
    return listed;
  }

  nlohmann::json cause(const CauseGroup& group) {
    auto found = nlohmann::json::array();
    for (const auto& each : group.occurrences) {
      const bool differs = each.finding->evidence != group.finding->evidence;
      found.push_back({{"cell", each.cell - cells_.data()},
                       {"suites", each.suites_text()},
                       {"evidence", differs ? each.finding->evidence : ""}});
    }
    const auto* tone = std::array{"fail", "expected", "warning"}.at(static_cast<std::size_t>(group.kind));
    return {{"title", group.title()}, {"tone", tone}, {"finding", *group.finding}, {"cells", found}};
  }

 private:
  nlohmann::json result_detail(const CellRecord& cell, const SuiteResult& result, const Rounds& launches) {
    nlohmann::json detail{{"labels", result.labels},
                          {"skips", skip_reasons(result)},
                          {"metrics", result.metrics},
                          {"launches", launch_lines(launches, result.suite)},
                          {"curves", curves_of(result)},
                          {"marks", disturbances_of(result)},
                          {"findings", nlohmann::json::array()}};
    for (const auto& finding : result.findings) detail["findings"].push_back(store_.add(finding));
    if (result.status == Status::fail) detail["instead"] = alternative_line(cell, result.suite, passing_);
    return detail;
  }

  const std::vector<CellRecord>& cells_;
  const Sweep& sweep_;
  std::unordered_map<std::string_view, Rounds> launches_;
  PageStore& store_;
  PassingCells passing_{cells_};
};

/// Each benchmark, with the numbers of the cells that measured it.
nlohmann::json page_benchmarks(const std::vector<CellRecord>& cells, PageStore& store) {
  std::map<std::pair<std::string_view, std::string_view>, std::set<std::size_t>> measured;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    for (const auto& result : cells[i].results) {
      for (const auto& point : result.points) {
        if (point.skipped.empty()) measured[{result.suite, point.benchmark}].insert(i);
      }
    }
  }
  auto listed = nlohmann::json::array();
  for (const auto& [key, numbers] : measured)
    listed.push_back({{"suite", key.first}, {"name", key.second}, {"cells", store.add(numbers)}});
  return listed;
}

}  // namespace

void add_page_cells(const Run& run, const JudgedRun& judged, const fs::path& folder, nlohmann::json& index,
                    PageStore& store) {
  const auto axes = varying_axes(judged.cells);
  CellWriter writer(run, judged, store);
  index["axes"] = axes;
  index["benchmarks"] = page_benchmarks(judged.cells, store);
  index["cells"] = index["causes"] = nlohmann::json::array();
  for (const auto& cell : judged.cells) index["cells"].push_back(writer.entry(cell, axes, folder));
  for (const auto& group : group_by_cause(judged.cells, judged.findings))
    index["causes"].push_back(writer.cause(group));
}

}  // namespace launchmatrix
