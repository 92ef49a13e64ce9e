#include "results/reports/cause_groups.hpp"

#include <fmt/format.h>

#include <array>

#include "results/compare/recommend.hpp"

namespace launchmatrix {

std::string Occurrence::suites_text() const {
  return suites.size() == cell->results.size() && suites.size() > 1 ? "all suites" : join(suites, ", ");
}

const char* CauseGroup::title() const {
  return std::array{"FAIL", "Expected failure", "Warning"}.at(static_cast<std::size_t>(kind));
}

std::vector<CauseGroup> group_by_cause(const std::vector<CellRecord>& cells, const Findings& run_findings) {
  using Kind = CauseGroup::Kind;
  std::map<std::pair<Kind, std::string>, std::vector<Occurrence>> in_cells;
  for (const auto& cell : cells) {
    for (const auto& result : cell.results) {
      for (const auto& finding : result.findings) {
        const auto kind = !is_error(finding) ? Kind::warning : result.expected ? Kind::expected : Kind::unexpected;
        auto& found = in_cells[{kind, finding.cause}];
        if (found.empty() || found.back().cell != &cell) found.push_back({&cell, &finding, {}});
        if (!has(found.back().suites, result.suite)) found.back().suites.push_back(result.suite);
      }
    }
  }
  std::vector<CauseGroup> groups;
  for (const auto& finding : run_findings) {
    const auto kind = is_error(finding) ? Kind::unexpected : Kind::warning;
    const auto same = in_cells.find({kind, finding.cause});
    if (same == in_cells.end() || same->second.front().finding->evidence != finding.evidence)
      groups.push_back({kind, &finding, {}});
  }
  for (auto& [key, found] : in_cells) groups.push_back({key.first, found.front().finding, std::move(found)});
  std::ranges::stable_sort(groups, {}, &CauseGroup::kind);
  return groups;
}

std::string alternative_line(const CellRecord& failed, const std::string& suite, const PassingCells& cells) {
  const auto* passed = cells.nearest(failed, suite);
  if (passed == nullptr) return "";
  const auto change = describe_change(failed, *passed);
  if (change.empty()) return "The same cell passed on " + join(passed->nodes, ", ") + ".";
  return fmt::format("Passed here instead, with {}{}{}", change,
                     has(find_result(*passed, suite)->labels, to_string(Label::no_peer)) ? " (no peer)" : "",
                     passed->launch_line == failed.launch_line ? "" : ":  " + shell_join(passed->launch_line));
}

}  // namespace launchmatrix
