#pragma once

#include <functional>

#include "results/record/run.hpp"
#include "results/record/workload.hpp"

namespace launchmatrix {

/// One thing that was held against a limit.
struct LimitObservation {
  bool met = false;
  double badness = 0;  ///< orders those of one limit
  std::string found;   ///< "41.2 GB/s", "NET/Socket"
  std::string nodes;
  std::string detail;  ///< the series, the size and the rounds
  /// The result that a miss fails. Without one, it fails the run.
  const CellRecord* cell = nullptr;
  std::string suite;
};

struct LimitCheck {
  std::vector<LimitObservation> observations;
  Strings unmeasured;                      ///< what the limit selects and the run cannot show
  Strings doubts;                          ///< sentences on what was measured, and settles nothing
  std::set<std::string> to_measure_again;  ///< cell ids
  std::set<std::string> skipped;           ///< the same
  std::size_t spikes = 0;                  ///< lone misses that the launches after them did not repeat
};

/// The rounds of the cells that a limit's axes select.
using SelectedCells = std::vector<const Rounds*>;

/// Bandwidths, latencies and metrics: the worst rank, GPU or pair of each launch that passed, for each set of nodes
/// that a cell ran on.
LimitCheck check_figures(const Limit& limit, const SelectedCells& cells);
/// Every round of NCCL that passed.
LimitCheck check_transport(const Limit& limit, const SelectedCells& cells);
/// The GPUs, models or driver of the nodes that `cells` ran on; of all of `nodes` if the limit names no axis.
LimitCheck check_nodes(const Limit& limit, const SelectedCells& cells, const Nodes& nodes);

/// Adds to `check` the `cells` in which the limit's suite was skipped, if `would_measure` holds for their shape.
void note_skipped_cells(const Limit& limit, const SelectedCells& cells,
                        const std::function<bool(const Shape&)>& would_measure, LimitCheck& check);

/// Whether a result can speak for a link.
inline bool passed_with_peers(const SuiteResult& result) {
  return result.status == Status::pass && !result.has_label(Label::no_peer);
}

}  // namespace launchmatrix
