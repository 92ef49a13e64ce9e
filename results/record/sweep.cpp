#include "results/record/sweep.hpp"

namespace launchmatrix {

std::string_view Sweep::cell_of(std::string_view id) const {
  const auto cell = without_nodes(id);
  return cell != id && sweeps(cell) ? cell : std::string_view();
}

std::string swept_id(const std::string& cell, const Strings& nodes) { return cell + "@" + join(nodes, "+"); }

}  // namespace launchmatrix
