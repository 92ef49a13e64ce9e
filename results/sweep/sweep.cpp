#include "results/sweep/sweep.hpp"

#include "results/json_fields.hpp"

namespace launchmatrix {

DEFINE_JSON(Sweep, each_node, pairs, listed, duration_s, node_cells, pair_cells, broken, absent, burned_s, finished)
DEFINE_JSON(NodeVerdict, node, status, reason)

std::string_view Sweep::cell_of(std::string_view id) const {
  const auto cell = without_nodes(id);
  return cell != id && sweeps(cell) ? cell : std::string_view();
}

std::string swept_id(const std::string& cell, const Strings& nodes) { return cell + "@" + join(nodes, "+"); }

}  // namespace launchmatrix
