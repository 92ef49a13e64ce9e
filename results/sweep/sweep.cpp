#include "results/sweep/sweep.hpp"

#include "results/json_fields.hpp"

namespace launchmatrix {

DEFINE_JSON(Sweep, each_node, pairs, listed, duration_s)
DEFINE_JSON(NodeVerdict, node, status, reason)

std::vector<NodeVerdict> node_verdicts(const Run& /*run*/, const std::vector<CellRecord>& /*cells*/) { return {}; }

void assess_sweep(const Run& /*run*/, const std::vector<CellRecord>& /*cells*/, Assessment& /*assessment*/) {}

}  // namespace launchmatrix
