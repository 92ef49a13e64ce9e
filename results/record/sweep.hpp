#pragma once

#include <map>

#include "support/text.hpp"

namespace launchmatrix {

/// How a run was asked to cover its nodes and its time.
struct Sweep {
  bool each_node = false;
  bool pairs = false;
  Strings listed;         ///< the nodes that must each end with a verdict, whether or not the job got them
  double duration_s = 0;  ///< of a burn-in

  Strings node_cells;                         ///< the ids of the cells that run on each node
  Strings pair_cells;                         ///< and of those that run on pairs
  std::map<std::string, std::string> broken;  ///< why a node was unfit before any cell ran
  std::map<std::string, std::string> absent;  ///< why a listed node is not in the job
  double burned_s = 0;                        ///< the part of the duration that has been run
  bool finished = false;                      ///< nothing was left to launch

  bool covers_nodes() const { return each_node || pairs; }
  /// Whether what is launched depends on what was found, so that only `finished` tells that it is complete.
  bool is_open_ended() const { return covers_nodes() || duration_s > 0; }
  bool sweeps(std::string_view cell) const { return has(node_cells, cell) || has(pair_cells, cell); }
  /// The cell that `id` is a sweep's launch of; empty if it is none.
  std::string_view cell_of(std::string_view id) const;
};

/// The id of `cell` as a sweep runs it on `nodes`.
std::string swept_id(const std::string& cell, const Strings& nodes);
inline std::string_view without_nodes(std::string_view id) { return id.substr(0, id.rfind('@')); }

}  // namespace launchmatrix
