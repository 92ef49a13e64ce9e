#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/compare/compare.hpp"
#include "results/record/cell.hpp"
#include "results/record/sweep.hpp"
#include "results/store/run_folder.hpp"
#include "results/verdict/verdict.hpp"

namespace launchmatrix {

struct ReportInput {
  const Run& run;
  const JudgedRun& judged;
  const RunFolder& folder;
  bool details = false;  ///< add all ranks and figures, where the format leaves them out
};

/// The grid, the failures by cause, what to use instead, and the verdict.
std::string text_report(const ReportInput& input);
std::string json_report(const ReportInput& input);
/// One row for each figure, and for each other thing that bears on the verdict.
std::string csv_report(const ReportInput& input);
/// GitHub's and GitLab's kind, short enough for a ticket.
std::string markdown_report(const ReportInput& input);
/// It has a failure or an error unless the run passed.
std::string junit_report(const ReportInput& input);
/// The text exposition format, without time stamps, as node_exporter's textfile collector wants it.
std::string prometheus_report(const ReportInput& input);
/// One page that needs no other file. It reads the run's logs, and the earlier runs beside it.
std::string html_report(const ReportInput& input);

inline const std::map<std::string, std::string (*)(const ReportInput&)> report_formats{
    {"text", text_report},         {"json", json_report},   {"csv", csv_report},
    {"markdown", markdown_report}, {"junit", junit_report}, {"prometheus", prometheus_report},
    {"html", html_report}};

/// Cells by suites, with headline figures.
std::string text_grid(const std::vector<CellRecord>& cells, const Strings& suites, const Sweep& sweep = {});
/// Errors, then warnings, grouped by cause. With `alternatives`, each error ends with the nearest cell that passed.
std::string text_findings(const std::vector<CellRecord>& cells, const fs::path& folder, bool alternatives,
                          const Findings& run_findings = {});

/// A titled paragraph and table for each.
std::string text_sections(const std::vector<Section>& sections);
void to_json(nlohmann::json& json, const Section& from);

std::string comparison_text(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

// The parts of a pair's comparison. The first row of a table is its heading.
std::vector<Strings> placement_rows(const CellPair& pair, const std::string& axis);
std::vector<Strings> speed_rows(const CellPair& pair, const std::string& axis);
Strings conclusion_lines(const CellPair& pair);

void to_json(nlohmann::json& json, const NodeVerdict& from);

struct GridRow {
  Strings entries;      ///< the cell, then each suite's status and headline
  bool failed = false;  ///< unexpectedly
};

/// The heading, then a row for each cell. Where a sweep ran a cell on many nodes, those with no failure and no
/// marked figure are counted in one row.
std::vector<GridRow> grid_rows(const std::vector<CellRecord>& cells, const Strings& suites, const Sweep& sweep);

}  // namespace launchmatrix
