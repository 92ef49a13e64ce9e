#include <fmt/format.h>

#include "results/reports/headline.hpp"
#include "results/reports/printable.hpp"
#include "results/reports/reports.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t max_ranks_compared = 16;

std::string rank_placement(const CellRecord& cell, std::size_t i) {
  if (i >= cell.ranks.size()) return "-";
  const Rank& rank = cell.ranks[i];
  return fmt::format("{} CPUs {} NUMA {} {}", rank.host, rank.cpus, rank.numa_nodes, short_uuid(rank.gpu));
}

std::string pair_text(const CellPair& pair, const std::string& axis) {
  const auto& [first, second] = pair.cells;
  auto text = fmt::format("{}  against  {}: {} placement\n", first.id, second.id,
                          pair.placement_differences.empty() ? "same" : "different");
  text += format_table({{first.axes.at(axis) + ":", shell_join(first.launch_line)},
                        {second.axes.at(axis) + ":", shell_join(second.launch_line)}},
                       "  ");
  text += "\n" + format_table(placement_rows(pair, axis), "  ") + "\n";
  if (!pair.speeds.empty()) text += format_table(speed_rows(pair, axis), "  ") + "\n";
  for (const auto& line : conclusion_lines(pair)) text += wrap_text(line, "  ");
  return text + "\n";
}

}  // namespace

std::vector<Strings> placement_rows(const CellPair& pair, const std::string& axis) {
  const auto& [first, second] = pair.cells;
  std::vector<Strings> rows{{"", first.axes.at(axis), second.axes.at(axis)}};
  const auto ranks = std::max(first.ranks.size(), second.ranks.size());
  for (std::size_t i = 0; i < std::min(ranks, max_ranks_compared); ++i)
    rows.push_back({fmt::format("rank {}", i), rank_placement(first, i), rank_placement(second, i)});
  if (ranks > max_ranks_compared) rows.push_back({fmt::format("{} more", ranks - max_ranks_compared)});
  const auto outcome = [](const SuiteResult& result) {
    return status_word(result) + " " + (result.status == Status::fail ? headline_of(result) : "");
  };
  for (const auto& result : first.results) {
    const auto* other = find_result(second, result.suite);
    if (other != nullptr && (result.status == Status::fail || other->status == Status::fail))
      rows.push_back({result.suite, outcome(result), outcome(*other)});
  }
  return rows;
}

std::vector<Strings> speed_rows(const CellPair& pair, const std::string& axis) {
  const auto& one = pair.cells[0].axes.at(axis);
  const auto& other = pair.cells[1].axes.at(axis);
  std::vector<Strings> rows{{"", fmt::format("time, {}/{}", other, one), "", "widest at", one, other}};
  for (const auto& series : pair.speeds) {
    const auto* unit = series.widest_bytes == 0 ? "" : " µs";
    rows.push_back({series.suite + " " + series.name, format_figure(1 / series.gap.ratio) + "x",
                    to_string(series.gap.evidence), series.widest_bytes == 0 ? "" : format_size(series.widest_bytes),
                    format_figure(series.widest[0]) + unit, format_figure(series.widest[1]) + unit});
  }
  return rows;
}

Strings conclusion_lines(const CellPair& pair) {
  if (pair.placement_differences.empty()) return {pair.conclusion};
  return {"Placement differs in " + join(pair.placement_differences, "; ") + ".", pair.conclusion};
}

std::string comparison_text(const Comparison& comparison) {
  std::string text;
  for (const auto& pair : comparison.pairs) text += pair_text(pair, comparison.axis);
  for (const auto& shape : comparison.shapes) {
    text += fmt::format(
        "Best passing line for {}: {}\n", shape.shape,
        shape.winners.size() > 1 ? "a tie between " + join(shape.winners, " and ") : shape.winners.front() + " wins");
    std::vector<Strings> rows;
    for (const auto& best : shape.best) {
      if (best.tied.empty()) rows.push_back({best.value + ":", "no cell passed everything"});
      for (const auto& cell : best.tied)
        rows.push_back(
            {&cell == best.tied.data() ? best.value + ":" : "  tied:", shell_join(cell.launch_line), cell.id});
    }
    text += format_table(rows, "  ");
  }
  return printable(text);
}

}  // namespace launchmatrix
