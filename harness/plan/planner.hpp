#pragma once

#include <functional>

#include "harness/matrix/cells.hpp"
#include "harness/plan/step.hpp"

namespace launchmatrix {

/// A cell on particular nodes.
struct PlannedCell {
  std::vector<Step> steps;  ///< one for each of its jobs; empty if no command can express it
  std::string skip;         ///< why the cell cannot run here; empty if it can
  bool too_large = false;   ///< the cell could run in a larger allocation
};

/// What a cell's jobs together ask of each of its nodes.
struct NodeDemand {
  long cpus = 0;
  long gpus = 0;
  bool own_cpus = false;  ///< a job states its CPUs or binds to cores, so they cannot be shared
};

NodeDemand demand_of(const Matrix& matrix, const Cell& cell);

/// Converts cells into steps. It starts nothing.
class Planner {
 public:
  /// The stacks and launchers of the cells must have been set up in `site`.
  Planner(const Matrix& matrix, const Site& site) : matrix_(matrix), site_(site) {}

  std::size_t node_count(const Cell& cell) const;
  /// The first nodes that are large enough for `cell` and for which `available` holds; fewer than `node_count` if
  /// there are not enough. A launcher that cannot be told where to run needs them all.
  NodeIndices choose_nodes(const Cell& cell, const std::function<bool(std::size_t)>& available) const;

  PlannedCell plan(const Cell& cell, const NodeIndices& nodes) const;
  /// Like `plan`, but returns a skip if one of `nodes` is too small.
  PlannedCell plan_if_it_fits(const Cell& cell, const NodeIndices& nodes) const;
  /// Plans `cell` on the first nodes that are large enough.
  PlannedCell plan(const Cell& cell) const;

  /// Why `suite` must be skipped in a cell that otherwise runs, or nothing.
  static std::optional<std::string> suite_skip(const Launch& launch, const std::string& suite);

 private:
  const Stack& stack_of(const Cell& cell) const { return site_.stacks().find(cell[AxisId::stack])->second; }
  const Launcher& launcher_of(const Cell& cell) const { return stack_of(cell).launchers.at(cell[AxisId::launcher]); }
  std::optional<std::string> too_small(const Cell& cell, const Node& node) const;
  Launch launch_of(const Cell& job, const NodeIndices& nodes, int tasks_on_node, bool beside_jobs) const;

  const Matrix& matrix_;
  const Site& site_;
};

}  // namespace launchmatrix
