#include "support/text.hpp"

#include <fmt/format.h>

#include <ranges>

#include "results/reports/cause_groups.hpp"
#include "results/reports/headline.hpp"
#include "results/reports/printable.hpp"
#include "results/reports/rank_table.hpp"
#include "results/reports/reports.hpp"
#include "results/reports/summary.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

std::string wrapped_lines(const Strings& lines) {
  std::string text;
  for (const auto& line : lines) text += wrap_text(one_line(line), "");
  return text;
}

std::string text_table(std::vector<Strings> rows, std::string_view indent) {
  for (auto& row : rows) std::ranges::transform(row, row.begin(), one_line);
  return format_table(rows, indent);
}

std::string detail_lines(const CellRecord& cell) {
  if (cell.ranks.empty()) return "";
  std::vector<Strings> rows{
      {"suite", "benchmark", "size", "µs", "95% interval", "mean", "tail", "slowest rank", "GB/s", "bus GB/s"}};
  for (const auto& result : cell.results) {
    for (const auto& point : result.points) {
      if (!point.skipped.empty()) continue;
      rows.push_back({result.suite, point.benchmark, format_size(point.bytes), format_figure(point.time_us),
                      format_figure(point.time_us_ci[0]) + " to " + format_figure(point.time_us_ci[1]),
                      format_figure(point.mean_us), format_figure(point.tail_us),
                      fmt::format("{} ({})", format_figure(point.slowest_us), point.slowest_rank),
                      format_figure(point.gb_per_s), format_figure(point.bus_gb_per_s)});
    }
  }
  return fmt::format("\n{}  {}\n{}{}", cell.id, shell_join(cell.launch_line), format_ranks(cell.ranks, "  "),
                     rows.size() > 1 ? format_table(rows, "  ") : "");
}

std::string recommendation_lines(const Recommendation& best) {
  if (best.script.empty()) return "";
  return fmt::format("\nFastest launch that passed everything, for {}: {}\n{}    {}\n", best.shape,
                     best.fastest.front(), wrap_text(ties_line(best), "  "),
                     replace_all(replace_all(std::string(trim(best.script)), "\n\n", "\n"), "\n", "\n    "));
}

std::string log_lines(const Strings& logs, const fs::path& folder) {
  std::string text;
  for (const auto& name : std::views::take(logs, max_logs_listed))
    text += fmt::format("      Log: {}\n", fs::proximate(folder / name).string());
  if (logs.size() > max_logs_listed) text += fmt::format("      and {} more\n", logs.size() - max_logs_listed);
  return text;
}

std::string group_lines(const CauseGroup& group, const PassingCells& alternatives, const fs::path& folder) {
  const auto& found = group.occurrences;
  const bool unexpected = group.kind == CauseGroup::Kind::unexpected;
  auto text = fmt::format("\n{}  {}{}\n{}", group.title(), group.finding->cause,
                          found.empty() ? "" : "  in " + count_of(found.size(), "cell"),
                          format_finding(*group.finding, "      "));
  for (const auto& occurrence : std::views::take(found, max_cells_listed)) {
    const auto& [cell, finding, suites] = occurrence;
    text += one_line(fmt::format("      - {}  ({})  {}", cell->id, occurrence.suites_text(),
                                 shell_join(cell->launch_line))) +
            "\n";
    if (group.kind == CauseGroup::Kind::warning) continue;
    if (unexpected && finding->evidence != group.finding->evidence) text += wrap_text(finding->evidence, "        ");
    if (const auto line = alternative_line(*cell, suites.front(), alternatives); !line.empty())
      text += "        " + one_line(line) + "\n";
  }
  if (found.size() > max_cells_listed) text += fmt::format("      - and {} more\n", found.size() - max_cells_listed);
  return unexpected && !found.empty() ? text + log_lines(found.front().cell->logs, folder) : text;
}

}  // namespace

std::string text_grid(const std::vector<CellRecord>& cells, const Strings& suites, const Sweep& sweep) {
  std::vector<Strings> rows;
  for (auto& row : grid_rows(cells, suites, sweep)) rows.push_back(std::move(row.entries));
  return text_table(std::move(rows), "");
}

std::string text_findings(const std::vector<CellRecord>& cells, const fs::path& folder, bool alternatives,
                          const Findings& run_findings) {
  const std::vector<CellRecord> none;
  const PassingCells passing(alternatives ? cells : none);
  std::string text;
  for (const auto& group : group_by_cause(cells, run_findings)) text += group_lines(group, passing, folder);
  return printable(text);
}

std::string text_sections(const std::vector<Section>& sections) {
  std::string text;
  for (const auto& [title, paragraphs, table] : sections) {
    text += "\n" + title + "\n";
    for (const auto& paragraph : paragraphs) text += wrap_text(paragraph, "  ");
    if (!table.empty()) text += text_table(table, "  ");
  }
  return printable(text);
}

std::string text_report(const ReportInput& input) {
  const auto& [run, judged, folder, details] = input;
  const auto& cells = judged.cells;
  auto text =
      wrapped_lines(machine_lines(run.header)) + "\n" + text_grid(cells, run.header.suites, run.header.sweep) + "\n";
  if (text.contains("GB/s")) text += std::string(headline_legend) + "\n";
  text += wrapped_lines(label_lines(cells));
  for (const auto& cell : cells) text += details ? detail_lines(cell) : "";
  text += text_findings(cells, folder.path(), true, judged.findings);
  for (const auto& best : recommendations(run, judged)) text += recommendation_lines(best);
  text += text_sections(judged.assessment.sections) + "\n" + verdict_word(judged.verdict) + ": ";
  for (const auto& line : verdict_lines(run, judged, folder.path())) text += one_line(line) + "\n";
  return printable(text);
}

}  // namespace launchmatrix
