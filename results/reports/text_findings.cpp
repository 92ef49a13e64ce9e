#include <fmt/core.h>

#include "results/recommend.hpp"
#include "results/reports/reports.hpp"
#include "support/table.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t most_cells_listed = 20;

/// The suites of one cell that have one cause.
struct Occurrence {
  const CellRecord* cell;
  const Finding* finding;
  Strings suites;
};

enum class Heading { unexpected, expected, warning };
using Occurrences = std::map<std::pair<Heading, std::string>, std::vector<Occurrence>>;

Occurrences group_by_cause(const std::vector<CellRecord>& cells) {
  Occurrences groups;
  for (const auto& cell : cells) {
    for (const auto& result : cell.results) {
      for (const auto& finding : result.findings) {
        const auto heading = !is_error(finding) ? Heading::warning
                             : result.expected  ? Heading::expected
                                                : Heading::unexpected;
        auto& group = groups[{heading, finding.cause}];
        if (group.empty() || group.back().cell != &cell) group.push_back({&cell, &finding, {}});
        group.back().suites.push_back(result.suite);
      }
    }
  }
  return groups;
}

std::string alternative_line(const Occurrence& failure, const std::vector<CellRecord>& cells) {
  const auto* passed = nearest_passing(*failure.cell, failure.suites.front(), cells);
  if (passed == nullptr) return "";
  const bool same_line = passed->launch_line == failure.cell->launch_line;
  return fmt::format("        Passed here instead, with {}{}{}\n", describe_change(*failure.cell, *passed),
                     has(find_result(*passed, failure.suites.front())->labels, "no peer") ? " (no peer)" : "",
                     same_line ? "" : ":  " + shell_join(passed->launch_line));
}

}  // namespace

std::string text_findings(const std::vector<CellRecord>& cells, const fs::path& folder, bool alternatives) {
  std::string text;
  for (const auto& [key, group] : group_by_cause(cells)) {
    const auto& [heading, cause] = key;
    const auto* title = heading == Heading::unexpected ? "FAIL"
                        : heading == Heading::expected ? "Expected failure"
                                                       : "Warning";
    text += fmt::format("\n{}  {}  in {}\n{}", title, cause, count_of(group.size(), "cell"),
                        format_finding(*group.front().finding, "      "));
    for (std::size_t i = 0; i < std::min(group.size(), most_cells_listed); ++i) {
      const auto& [cell, finding, suites] = group[i];
      text +=
          fmt::format("      - {}  ({})  {}\n", cell->id,
                      suites.size() == cell->results.size() && suites.size() > 1 ? "all suites" : join(suites, ", "),
                      shell_join(cell->launch_line));
      if (heading == Heading::warning) continue;
      if (heading == Heading::unexpected && finding->evidence != group.front().finding->evidence)
        text += wrap_text(finding->evidence, "        ");
      if (alternatives) text += alternative_line(group[i], cells);
    }
    if (group.size() > most_cells_listed)
      text += fmt::format("      - and {} more\n", group.size() - most_cells_listed);
    if (heading != Heading::unexpected) continue;
    for (const auto& log : group.front().cell->logs)
      text += fmt::format("      Log: {}\n", fs::proximate(folder / log).string());
  }
  return text;
}

}  // namespace launchmatrix
