#include <fmt/format.h>

#include <ctime>

#include "results/reports/headline.hpp"
#include "results/reports/printable.hpp"
#include "results/reports/reports.hpp"
#include "results/reports/summary.hpp"

namespace launchmatrix {
namespace {

const std::map<std::string_view, std::string_view> gauge_help{
    {"run_passed", "1 if the run passed, 0 if it failed or is incomplete."},
    {"run_verdict", "1 for the run's verdict, 0 for the others."},
    {"run_start_timestamp_seconds", "When the run started."},
    {"run_duration_seconds", "How long the run took."},
    {"run_results", "Suites in cells, by how they ended."},
    {"run_unfinished_launches", "Planned launches that did not run."},
    {"run_gaps", "Things that the run should have proven and did not."},
    {"run_speed_judged", "1 if speed was held against limits or a baseline."},
    {"findings", "Findings about the run or its cells, by cause and severity."},
    {"node_status", "1 for a node's status in a sweep, 0 for the others."},
    {"cell_launches", "Finished launches of a cell; 0 if it did not run."},
    {"cell_retries", "Those of them that measured a suspect again."},
    {"result", "1 for how a suite ended in a cell."},
    {"result_label", "1 for each label of a result, such as busy GPU."},
    {"time_seconds", "The median time of one operation."},
    {"bandwidth_bytes_per_second", "The size over the median time."},
    {"bus_bandwidth_bytes_per_second", "The traffic that an operation causes, over the median time."},
    {"metric", "A figure of a site's own program."},
};

std::string label(std::string_view name, std::string_view value) {
  const auto escaped = replace_all(replace_all(one_line(value), "\\", "\\\\"), "\"", "\\\"");
  return fmt::format(",{}=\"{}\"", name, escaped);
}

/// Values by name and labels, so that a family stays together and no series is written twice.
using Gauges = std::map<std::string_view, std::map<std::string, double>>;

void add_run_gauges(Gauges& gauges, const Run& run, const JudgedRun& judged) {
  const auto& tally = judged.tally;
  gauges["run_passed"][""] = judged.verdict == Verdict::pass ? 1 : 0;
  for (const auto verdict : {Verdict::pass, Verdict::fail, Verdict::incomplete})
    gauges["run_verdict"][label("verdict", to_string(verdict))] = verdict == judged.verdict ? 1 : 0;
  if (std::tm start{}; ::strptime(run.header.started.c_str(), "%Y-%m-%dT%H:%M:%S", &start) != nullptr)
    gauges["run_start_timestamp_seconds"][""] = static_cast<double>(::timegm(&start));
  gauges["run_duration_seconds"][""] = wall_seconds(run);
  gauges["run_results"] = {{label("outcome", "pass"), tally.passed},
                           {label("outcome", "fail"), tally.failed},
                           {label("outcome", "expected"), tally.expected},
                           {label("outcome", "skip"), tally.skipped}};
  gauges["run_unfinished_launches"][""] = tally.unfinished;
  gauges["run_gaps"][""] = static_cast<double>(judged.gaps().size());
  gauges["run_speed_judged"][""] = !judged.assessment.speed_judged.empty() ? 1 : 0;
  for (const auto& verdict : judged.assessment.node_verdicts) {
    for (const auto& status : names_of<NodeStatus>())
      gauges["node_status"][label("node", verdict.node) + label("status", status)] =
          to_string(verdict.status) == status ? 1 : 0;
  }
}

void count_findings(Gauges& gauges, const Findings& findings, bool expected) {
  for (const auto& finding : findings) {
    const auto severity = expected && is_error(finding) ? "expected" : to_string(finding.severity);
    ++gauges["findings"][label("cause", finding.cause) + label("severity", severity)];
  }
}

void add_result_gauges(Gauges& gauges, const std::string& cell, const SuiteResult& result) {
  const auto where = cell + label("suite", result.suite);
  gauges["result"][where + label("outcome", outcome_of(result)) + label("cause", failure_cause(result))] = 1;
  for (const auto& text : result.labels) gauges["result_label"][where + label("label", text)] = 1;
  count_findings(gauges, result.findings, result.expected);
  for (const auto& point : result.points) {
    if (!point.skipped.empty()) continue;
    const auto at = where + label("benchmark", point.benchmark) + label("bytes", std::to_string(point.bytes));
    gauges["time_seconds"][at] = point.time_us / 1e6;
    gauges["bandwidth_bytes_per_second"][at] = point.gb_per_s * 1e9;
    gauges["bus_bandwidth_bytes_per_second"][at] = point.bus_gb_per_s * 1e9;
  }
  for (const auto& metric : result.metrics)
    gauges["metric"][where + label("name", metric.name) + label("better", to_string(metric.better))] = metric.value;
}

}  // namespace

std::string prometheus_report(const ReportInput& input) {
  const auto& [run, judged, folder, details] = input;
  Gauges gauges;
  add_run_gauges(gauges, run, judged);
  count_findings(gauges, judged.findings, false);
  for (const auto& id : cells_not_run(run)) gauges["cell_launches"][label("cell", id)] = 0;
  for (const auto& launch : run.launches) {
    ++gauges["cell_launches"][label("cell", launch.id)];
    gauges["cell_retries"][label("cell", launch.id)] += launch.retry ? 1 : 0;
  }
  for (const auto& cell : judged.cells) {
    for (const auto& result : cell.results) add_result_gauges(gauges, label("cell", cell.id), result);
  }

  const auto matrix = label("matrix", run.header.name).substr(1);
  std::string text;
  for (const auto& [name, series] : gauges) {
    text += fmt::format("# HELP launchmatrix_{0} {1}\n# TYPE launchmatrix_{0} gauge\n", name, gauge_help.at(name));
    for (const auto& [labels, value] : series)
      text += fmt::format("launchmatrix_{}{{{}{}}} {:.10g}\n", name, matrix, labels, value);
  }
  return text;
}

}  // namespace launchmatrix
