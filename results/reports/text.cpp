#include <fmt/core.h>

#include <set>

#include "results/headline.hpp"
#include "results/rank_table.hpp"
#include "results/recommend.hpp"
#include "results/reports/reports.hpp"
#include "support/table.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

std::string machine_lines(const RunHeader& header) {
  std::map<std::string, Strings> kinds;
  for (const auto& node : header.nodes) {
    const auto& gpus = node.worker.gpus;
    kinds[count_of(node.cores, "core") + (gpus.empty() ? "" : fmt::format(", {} x {}", gpus.size(), gpus.front().name))]
        .push_back(node.name);
  }
  auto text = fmt::format("{}, started {}{}\n", header.name, header.started,
                          header.job_id.empty() ? "" : ", job " + header.job_id);
  for (const auto& [kind, names] : kinds)
    text += fmt::format("{}: {}\n", names.size() > 4 ? count_of(names.size(), "node") : join(names, ", "), kind);
  for (const auto& stack : header.stacks) {
    Strings versions;
    for (const auto& [name, version] : stack.software) versions.push_back(name + " " + version);
    text += wrap_text((stack.name == "default" ? "" : "stack " + stack.name + ": ") + join(versions, "; "), "");
  }
  return text;
}

std::string label_lines(const std::vector<CellRecord>& cells) {
  std::map<std::string, std::size_t> skips;
  std::map<std::string, std::set<std::string>> labels;
  for (const auto& cell : cells) {
    std::set<std::string> reasons;
    for (const auto& result : cell.results) {
      if (result.status == Status::skip) reasons.insert(result.reason);
      for (const auto& label : result.labels) labels[label].insert(result.suite);
      for (const auto& point : result.points) {
        if (!point.skipped.empty())
          reasons.insert(fmt::format("some {} {} figures: {}", result.suite, point.benchmark, point.skipped));
      }
    }
    for (const auto& reason : reasons) ++skips[reason];
  }
  labels.erase("no peer");  // the grid says so
  std::string text;
  for (const auto& [label, suites] : labels)
    text += fmt::format("{}: {}\n", join({suites.begin(), suites.end()}, ", "), label);
  for (const auto& [reason, count] : skips)
    text += wrap_text(fmt::format("Skipped in {}: {}.", count_of(count, "cell"), reason), "");
  return text;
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

std::string recommendation_lines(const Run& run) {
  std::string text;
  for (const auto& shape : passing_by_shape(run)) {
    const auto fastest = fastest_with_ties(shape.cells);
    const CellRecord& best = *fastest.front().front();
    if (best.script.empty()) continue;
    text += fmt::format("\nFastest launch that passed everything, for {}: {}\n", shape.shape, best.id);
    Strings ties;
    for (std::size_t i = 1; i < std::min(fastest.size(), std::size_t{9}); ++i) ties.push_back(fastest[i].front()->id);
    if (fastest.size() > 9) ties.push_back(fmt::format("and {} more", fastest.size() - 9));
    if (!ties.empty()) text += wrap_text("Tied with " + join(ties, ", "), "  ");
    text += "    " + replace_all(replace_all(std::string(trim(best.script)), "\n\n", "\n"), "\n", "\n    ") + "\n";
  }
  return text;
}

std::string verdict_line(const Run& run, const JudgedRun& judged, const fs::path& folder) {
  const auto& cells = judged.cells;
  const auto& tally = judged.tally;
  const auto labelled = [&](const char* label) {
    return std::ranges::count_if(cells, [&](const CellRecord& cell) {
      return std::ranges::any_of(cell.results, [&](const SuiteResult& result) { return has(result.labels, label); });
    });
  };
  auto text = fmt::format("{}: {} passed, {} failed, {} failed as expected, {} skipped{} ({} in {}).",
                          std::array{"PASS", "FAIL", "INCOMPLETE"}.at(static_cast<std::size_t>(judged.verdict)),
                          tally.passed, tally.failed, tally.expected, tally.skipped,
                          run.header.no_skips && tally.skipped > 0 ? " under --no-skips" : "",
                          count_of(cells.size(), "cell"), format_duration(wall_seconds(run)));
  if (const auto count = labelled("host memory"))
    text += fmt::format(" {} used host memory, not a GPU.", count_of(count, "cell"));
  if (labelled("simulated GPUs") > 0) text += " The GPUs were simulated.";
  for (const auto& remark : judged.assessment.remarks) text += " " + remark;
  for (const auto& gap : judged.assessment.gaps) text += "\n" + gap;
  if (tally.unfinished > 0) {
    text += fmt::format(
        "\n{} did not run{}. Continue with: launchmatrix {} --resume {}", count_of(tally.unfinished, "launch"),
        run.header.stopped.empty() ? "" : ": " + run.header.stopped,
        std::ranges::any_of(run.header.stacks, [](const auto& stack) { return stack.software.contains("srun"); })
            ? "submit"
            : "run",
        shell_quote(fs::proximate(folder).string()));
  } else if (tally.passed + tally.failed + tally.expected == 0) {
    text += " Nothing ran.";
  }
  return text + "\n";
}

}  // namespace

std::string text_grid(const std::vector<CellRecord>& cells, const Strings& suites) {
  std::vector<Strings> rows{{"cell"}};
  append(rows.front(), suites);
  for (const auto& cell : cells) {
    auto& row = rows.emplace_back(Strings{cell.id});
    for (const auto& suite : suites) {
      const auto* result = find_result(cell, suite);
      // A cause that fails every suite is named once.
      const bool repeats =
          result != nullptr && result != cell.results.data() && result->findings == cell.results.front().findings;
      row.push_back(result == nullptr ? "-"
                                      : status_word(*result) + " " +
                                            (repeats && result->status == Status::fail ? "" : headline_of(*result)));
    }
  }
  return format_table(rows);
}

std::string text_sections(const std::vector<Section>& sections) {
  std::string text;
  for (const auto& [title, paragraphs, table] : sections) {
    text += "\n" + title + "\n";
    for (const auto& paragraph : paragraphs) text += wrap_text(paragraph, "  ");
    if (!table.empty()) text += format_table(table, "  ");
  }
  return text;
}

std::string text_report(const Run& run, const fs::path& folder, bool details) {
  const auto judged = judge_run(run);
  const auto& cells = judged.cells;
  auto text = machine_lines(run.header) + "\n" + text_grid(cells, run.header.suites) + "\n";
  if (contains(text, "GB/s")) text += std::string(headline_legend) + "\n";
  text += label_lines(cells);
  for (const auto& cell : cells) text += details ? detail_lines(cell) : "";

  const auto findings = text_findings(cells, folder, true);
  for (const auto& finding : judged.findings) {
    if (contains(findings, wrap_text(finding.evidence, "      "))) continue;
    text += fmt::format("\n{}  {}\n{}", is_error(finding) ? "FAIL" : "Warning", finding.cause,
                        format_finding(finding, "      "));
  }
  return text + findings + recommendation_lines(run) + text_sections(judged.assessment.sections) + "\n" +
         verdict_line(run, judged, folder);
}

}  // namespace launchmatrix
