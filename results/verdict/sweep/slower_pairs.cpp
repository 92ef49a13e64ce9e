// Applies a slow pair's baseline to the retries that trace it. A retry's pair has no baseline of its own, so it would
// otherwise pass with a slow node in it, and clear that node.
#include <cmath>

#include "results/compare/figures.hpp"
#include "results/verdict/sweep/swept_cell.hpp"

namespace launchmatrix {
namespace {

/// The cost of the figure that `change` is about, in the best launch that has it.
std::optional<double> best_cost_of(const NodeSetResults& pair, const Change& change) {
  std::optional<double> best;
  for (const auto* launch : pair.launches) {
    const auto* result = find_result(*launch, change.suite);
    if (result == nullptr || result->status != Status::pass) continue;
    for (const auto& figure : figures_of(*result)) {
      if (figure.key() == change.figure) best = std::min(best.value_or(figure.cost()), figure.cost());
    }
  }
  return best;
}

bool traces_pair(const NodeSetResults& other, const NodeSetResults& pair) {
  return (has(other.nodes, pair.nodes[0]) || has(other.nodes, pair.nodes[1])) &&
         std::ranges::all_of(other.launches, &CellRecord::retry);
}

}  // namespace

void lend_baselines(SweptCell& cell, const std::vector<Change>& changes) {
  if (cell.width != 2) return;
  for (const auto& change : changes) {
    if (change.kind != Change::Kind::slower || change.shared_node) continue;
    const auto slower = std::ranges::find(cell.node_sets, change.cell, &NodeSetResults::id);
    const auto slow_cost =
        slower != cell.node_sets.end() && slower->missed ? best_cost_of(*slower, change) : std::nullopt;
    if (!slow_cost) continue;
    const double midway = *slow_cost - std::log(change.time_ratio) / 2;
    for (auto& other : cell.node_sets) {
      if (!other.failure && traces_pair(other, *slower) && best_cost_of(other, change) > midway)
        other.miss(*slower->failure);
    }
  }
}

}  // namespace launchmatrix
