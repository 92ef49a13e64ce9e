#pragma once

#include "results/run.hpp"

namespace launchmatrix {

/// One thing that was held against a limit.
struct LimitObservation {
  bool met = false;
  double badness = 0;  ///< orders those of one limit
  std::string found;   ///< "41.2 GB/s", "NET/Socket"
  std::string nodes;
  std::string detail;  ///< what else places it: the series and size, and its rounds
  /// The result that a miss fails. Without one, it fails the run.
  const CellRecord* cell = nullptr;
  std::string suite;
};

struct LimitCheck {
  std::vector<LimitObservation> observations;
  Strings unmeasured;  ///< what the limit selects and the run cannot show
};

/// The rounds of the cells that a limit's axes select.
using SelectedCells = std::vector<const Rounds*>;

/// Bandwidths, latencies and metrics: the median of the rounds that passed, for each set of nodes that a cell ran on.
LimitCheck check_figures(const Limit& limit, const SelectedCells& cells);
/// Every round of NCCL that passed.
LimitCheck check_transport(const Limit& limit, const SelectedCells& cells);
/// The GPUs, models or driver of the nodes that `cells` ran on; of all of `nodes` if the limit names no axis.
LimitCheck check_nodes(const Limit& limit, const SelectedCells& cells, const Nodes& nodes);

/// Whether a result can speak for a link.
inline bool passed_with_peers(const SuiteResult& result) {
  return result.status == Status::pass && !has(result.labels, no_peer);
}

}  // namespace launchmatrix
