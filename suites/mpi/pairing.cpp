#include <algorithm>

#include "suites/mpi/traffic.hpp"

namespace launchmatrix {

std::vector<Partner> partners_of(int rank, const std::vector<std::vector<int>>& nodes, bool across_nodes) {
  auto groups = nodes;
  if (across_nodes) {
    groups.clear();
    for (const auto& node : nodes) {
      groups.resize(std::max(groups.size(), node.size()));
      for (std::size_t local = 0; local < node.size(); ++local) groups[local].push_back(node[local]);
    }
  }

  std::vector<Partner> phases(1);
  const auto pair = [&](std::size_t phase, int leader, int follower) {
    phases.resize(std::max(phases.size(), phase + 1));
    if (rank == leader) phases[phase] = {follower, true};
    if (rank == follower) phases[phase] = {leader, false};
  };
  for (const auto& group : groups) {
    for (std::size_t i = 0; i + 1 < group.size(); i += 2) pair(0, group[i], group[i + 1]);
    if (group.size() > 1 && group.size() % 2 == 1) pair(1, group.back(), group.front());
  }
  return phases;
}

}  // namespace launchmatrix
