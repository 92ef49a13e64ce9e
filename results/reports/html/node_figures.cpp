#include "results/reports/html/node_figures.hpp"

#include "results/verdict/sweep/sweep_state.hpp"

namespace launchmatrix {
namespace {

using FigureByNode = std::map<std::string, Figure>;

void add_node_values(const FigureByNode& of_one_kind, std::map<std::string, NodeValue>& values) {
  std::vector<std::pair<double, std::string>> sorted;
  for (const auto& [node, figure] : of_one_kind) sorted.emplace_back(figure.value, node);
  std::ranges::sort(sorted);
  const auto others = sorted.size() - 1;
  for (std::size_t own = 0; others > 0 && own < sorted.size(); ++own) {
    const auto other = [&](std::size_t index) { return sorted[index < own ? index : index + 1].first; };
    values[sorted[own].second] = {sorted[own].first, (other((others - 1) / 2) + other(others / 2)) / 2};
  }
}

}  // namespace

std::vector<NodeFigure> node_figures(const RunHeader& header, const std::vector<CellRecord>& cells) {
  std::map<std::string, std::size_t> kinds;
  for (const auto& node : swept_nodes(header.nodes)) kinds[node.name] = node.type;
  std::map<std::pair<std::string, std::string>, std::map<std::size_t, FigureByNode>> measured;
  for (const auto& cell : cells) {
    const std::string swept(header.sweep.cell_of(cell.id));
    if (swept.empty()) continue;
    for (const auto& result : cell.results) {
      for (const auto& figure : figures_of(result)) {
        if (figure.part) continue;
        auto& by_kind = measured[{swept, result.suite + " " + figure.name}];
        for (const auto& node : cell.nodes) {
          auto& best = by_kind[kinds[node]].try_emplace(node, figure).first->second;
          if (figure.cost() < best.cost()) best = figure;
        }
      }
    }
  }
  std::vector<NodeFigure> figures;
  for (const auto& [key, by_kind] : measured) {
    NodeFigure figure{key.first, key.second, by_kind.begin()->second.begin()->second.kind};
    for (const auto& kind : by_kind) add_node_values(kind.second, figure.nodes);
    if (!figure.nodes.empty()) figures.push_back(std::move(figure));
  }
  return figures;
}

}  // namespace launchmatrix
