#include <fmt/format.h>

#include "results/reports/headline.hpp"
#include "results/reports/reports.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t max_swept_rows = 8;

bool has_marked_figures(const SuiteResult& result) { return !disturbances_of(result).empty(); }

GridRow cell_row(const CellRecord& cell, const Strings& suites) {
  GridRow row{{cell.id}, std::ranges::any_of(cell.results, &SuiteResult::fails_unexpectedly)};
  for (const auto& suite : suites) {
    const auto* result = find_result(cell, suite);
    // A cause that fails every suite is named once.
    const bool repeats = result != nullptr && result != cell.results.data() && result->status == Status::fail &&
                         result->findings == cell.results.front().findings;
    row.entries.push_back(result == nullptr ? "-" : status_word(*result) + " " + (repeats ? "" : headline_of(*result)));
  }
  return row;
}

GridRow counted_row(std::string_view swept, const std::vector<const CellRecord*>& cells, const Strings& suites) {
  GridRow row{
      {std::string(swept) + " on " + count_of(cells.size(), cells.front()->nodes.size() == 1 ? "node" : "pair")}};
  for (const auto& suite : suites) {
    std::map<std::string, int> counts;
    for (const auto* cell : cells) {
      if (const auto* result = find_result(*cell, suite)) ++counts[status_word(*result)];
    }
    Strings parts;
    for (const auto& [word, count] : counts) parts.push_back(fmt::format("{} {}", count, word));
    row.entries.push_back(parts.empty() ? "-" : join(parts, ", "));
  }
  return row;
}

}  // namespace

std::vector<GridRow> grid_rows(const std::vector<CellRecord>& cells, const Strings& suites, const Sweep& sweep) {
  const auto is_countable = [&](const CellRecord& cell) {
    return !sweep.cell_of(cell.id).empty() && std::ranges::none_of(cell.results, &SuiteResult::fails_unexpectedly) &&
           std::ranges::none_of(cell.results, has_marked_figures);
  };
  std::map<std::string_view, std::vector<const CellRecord*>> counted;
  for (const auto& cell : cells) {
    if (is_countable(cell)) counted[sweep.cell_of(cell.id)].push_back(&cell);
  }
  std::erase_if(counted, [](const auto& entry) { return entry.second.size() <= max_swept_rows; });

  std::vector<GridRow> rows{GridRow{{"cell"}}};
  append(rows.front().entries, suites);
  for (const auto& [swept, own] : counted) rows.push_back(counted_row(swept, own, suites));
  for (const auto& cell : cells) {
    if (!is_countable(cell) || !counted.contains(sweep.cell_of(cell.id))) rows.push_back(cell_row(cell, suites));
  }
  return rows;
}

}  // namespace launchmatrix
