#include <fmt/format.h>

#include <set>

#include "results/reports/headline.hpp"
#include "results/reports/printable.hpp"
#include "results/reports/reports.hpp"
#include "results/reports/summary.hpp"

namespace launchmatrix {
namespace {

/// Fields by column, as they are written.
class CsvRow {
 public:
  /// A spreadsheet runs a field that starts with a sign, unless an apostrophe comes first.
  CsvRow& text(const std::string& column, std::string_view value) {
    auto field = printable(value);
    if (const auto start = trim(field); !start.empty() && std::string_view("=+-@").contains(start.substr(0, 1)))
      field.insert(0, "'");
    const bool bare = field.find_first_of(",;\"\n\t") == std::string::npos;
    fields_[column] = bare ? field : '"' + replace_all(field, "\"", "\"\"") + '"';
    return *this;
  }

  template <class Number>
  CsvRow& number(const std::string& column, Number value) {
    fields_[column] = fmt::format("{}", value);
    return *this;
  }

  std::string line(const Strings& columns) const {
    std::string joined;
    for (const auto& column : columns) {
      if (&column != columns.data()) joined += ',';
      if (const auto found = fields_.find(column); found != fields_.end()) joined += found->second;
    }
    return joined + "\r\n";
  }

 private:
  std::map<std::string, std::string> fields_;
};

Strings csv_columns(const std::vector<CellRecord>& cells) {
  auto columns = split_words(
      "kind matrix started verdict cell hosts suite outcome cause labels launches benchmark bytes time_us time_us_low "
      "time_us_high gb_per_s bus_gb_per_s value better detail");
  std::set<std::string> axes;
  for (const auto& cell : cells) {
    for (const auto& axis : cell.axes) axes.insert(axis.first);
  }
  columns.insert(columns.end(), axes.begin(), axes.end());
  return columns;
}

/// The rows that are about no finished cell.
std::string run_rows(const Run& run, const JudgedRun& judged, const CsvRow& common, const Strings& columns) {
  std::string csv;
  const auto row = [&](const char* kind, std::string_view outcome, std::string_view detail) {
    return CsvRow(common).text("kind", kind).text("outcome", outcome).text("detail", detail);
  };
  for (const auto& gap : judged.gaps()) csv += row("gap", "", gap).line(columns);
  for (const auto& finding : judged.findings)
    csv += row("finding", to_string(finding.severity), finding.evidence).text("cause", finding.cause).line(columns);
  for (const auto& [node, status, reason] : judged.assessment.node_verdicts)
    csv += row("node", to_string(status), reason).text("hosts", node).line(columns);
  for (const auto& id : cells_not_run(run)) csv += row("result", "not-run", "").text("cell", id).line(columns);
  for (const auto& [title, paragraphs, table] : judged.assessment.sections) {
    auto lines = paragraphs;
    for (const auto& entries : table) lines.push_back(join(entries, " | "));
    for (const auto& line : lines) csv += row("section", "", line).text("labels", title).line(columns);
  }
  return csv;
}

std::string result_rows(const SuiteResult& result, CsvRow row, const Strings& columns) {
  const auto skips = skip_reasons(result);
  Strings details(skips.begin(), skips.end());
  for (const auto& finding : result.findings) details.push_back(finding.cause + ": " + finding.evidence);
  row.text("suite", result.suite).text("outcome", outcome_of(result)).text("cause", failure_cause(result));
  row.text("labels", join(result.labels, "; "));
  auto csv = CsvRow(row).text("kind", "result").text("detail", join(details, "\n")).line(columns);
  for (const auto& metric : result.metrics) {
    csv += CsvRow(row)
               .text("kind", "metric")
               .text("benchmark", metric.name)
               .number("value", metric.value)
               .text("better", to_string(metric.better))
               .line(columns);
  }
  row.text("kind", "point");
  for (const auto& point : result.points) {
    if (!point.skipped.empty()) continue;
    row.text("benchmark", point.benchmark).number("bytes", point.bytes).number("time_us", point.time_us);
    row.number("time_us_low", point.time_us_ci[0]).number("time_us_high", point.time_us_ci[1]);
    csv += row.number("gb_per_s", point.gb_per_s).number("bus_gb_per_s", point.bus_gb_per_s).line(columns);
  }
  return csv;
}

}  // namespace

std::string csv_report(const ReportInput& input) {
  const auto& [run, judged, folder, details] = input;
  const auto launches = launches_by_id(run);
  const auto columns = csv_columns(judged.cells);
  CsvRow heading;
  for (const auto& column : columns) heading.text(column, column);
  CsvRow common;
  common.text("matrix", run.header.name).text("started", run.header.started).text("verdict", to_string(judged.verdict));

  auto csv = heading.line(columns);
  csv += CsvRow(common)
             .text("kind", "verdict")
             .text("detail", join(verdict_lines(run, judged, folder.path()), "\n"))
             .line(columns);
  csv += run_rows(run, judged, common, columns);
  for (const auto& cell : judged.cells) {
    CsvRow row = common;
    for (const auto& [axis, value] : cell.axes) row.text(axis, value);
    row.text("cell", cell.id).text("hosts", join(cell.nodes.empty() ? hosts_of(cell) : cell.nodes, " "));
    row.number("launches", launches.at(cell.id).size());
    for (const auto& result : cell.results) csv += result_rows(result, row, columns);
  }
  return csv;
}

}  // namespace launchmatrix
