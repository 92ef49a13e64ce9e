#include <nlohmann/json.hpp>
#include <ranges>

#include "results/compare/passing_cells.hpp"
#include "results/reports/reports.hpp"
#include "results/reports/summary.hpp"
#include "results/store/json.hpp"
#include "results/store/json_fields.hpp"

namespace launchmatrix {

DEFINE_JSON(Section, title, paragraphs, table)
DEFINE_JSON(Claim, kind, subject, state, reason)
DEFINE_JSON(NodeVerdict, node, status, reason)

std::string json_report(const ReportInput& input) {
  const auto& [run, judged, folder, details] = input;
  const auto& [cells, findings, assessment, sweep, tally, verdict] = judged;
  nlohmann::json report = run.header;
  report["format_version"] = format_version;
  report["verdict"] = to_string(verdict);
  report["findings"] = findings;
  report["gaps"] = judged.gaps();
  report["claims"] = assessment.claims;
  report["remarks"] = assessment.remarks;
  report["sections"] = assessment.sections;
  report["node_verdicts"] = judged.assessment.node_verdicts;
  report["wall_s"] = wall_seconds(run);
  report["counts"] = {{"passed", tally.passed},
                      {"failed", tally.failed},
                      {"expected", tally.expected},
                      {"skipped", tally.skipped},
                      {"unfinished", tally.unfinished}};

  const PassingCells passing(cells);
  auto& listed = report["cells"] = nlohmann::json::array();
  for (const auto& cell : cells) {
    auto& json = listed.emplace_back(cell);
    for (const char* of_one_launch : {"round", "retry"}) json.erase(of_one_launch);
    for (std::size_t i = 0; i < cell.results.size(); ++i) {
      if (cell.results[i].status != Status::fail) continue;
      const auto* passed = passing.nearest(cell, cell.results[i].suite);
      json["results"][i]["nearest_passing"] = passed != nullptr ? nlohmann::json(passed->id) : nlohmann::json();
    }
  }

  auto& recommended = report["recommendations"] = nlohmann::json::array();
  for (const auto& [shape, fastest, script] : recommendations(run, judged))
    recommended.push_back({{"shape", shape}, {"fastest", fastest}, {"script", script}});
  return to_text(report, 1) + '\n';
}

std::string comparison_json(const Comparison& comparison) {
  using nlohmann::json;
  json report{{"axis", comparison.axis}, {"pairs", json::array()}, {"shapes", json::array()}};
  for (const auto& pair : comparison.pairs) {
    auto& entry =
        report["pairs"].emplace_back(json{{"placement", pair.placement_differences.empty() ? "same" : "different"},
                                          {"placement_differences", pair.placement_differences},
                                          {"conclusion", pair.conclusion},
                                          {"speeds", json::array()}});
    for (const auto& [cell, launches] : std::views::zip(pair.cells, pair.launches)) {
      entry["cells"].push_back({{"id", cell.id},
                                {"value", cell.axes.at(comparison.axis)},
                                {"launch_line", cell.launch_line},
                                {"launches", launches},
                                {"passed", passed_everything(cell)},
                                {"ranks", cell.ranks}});
    }
    for (const auto& series : pair.speeds) {
      entry["speeds"].push_back({{"suite", series.suite},
                                 {"benchmark", series.name},
                                 {"time_ratio", 1 / series.gap.ratio},
                                 {"evidence", to_string(series.gap.evidence)},
                                 {"widest_bytes", series.widest_bytes},
                                 {"widest", series.widest}});
    }
  }
  for (const auto& shape : comparison.shapes) {
    auto& entry = report["shapes"].emplace_back(json{{"shape", shape.shape}, {"fastest", shape.winners}});
    for (const auto& best : shape.best) {
      auto& cells = entry["best"][best.value] = json::array();
      for (const auto& cell : best.tied) cells.push_back({{"id", cell.id}, {"launch_line", cell.launch_line}});
    }
  }
  return to_text(report, 1) + '\n';
}

}  // namespace launchmatrix
