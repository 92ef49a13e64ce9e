#pragma once

#include "results/verdict/acceptance/acceptance.hpp"
#include "results/verdict/assessment.hpp"
#include "results/verdict/sweep/sweep_state.hpp"

namespace launchmatrix {

/// Compares the later launches of each cell of a burn-in, or of a run with many repeats, with its first three.
/// That needs no twin and no limit, and also shows a whole machine that slows down.
void assess_drift(const Run& run, Assessment& assessment);

/// Adds a verdict for each node, and the bad links. The result is empty unless the run sweeps or lists its nodes.
SweepState assess_sweep(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment);

/// Adds the failure rates of a run with several rounds, and whether it ran to its end.
void assess_burn_in(const Run& run, Assessment& assessment);

/// Whether it is a slowdown that other jobs on the node may have caused.
bool is_on_shared_node(const SweepState& sweep_state, const Suspect& suspect);

/// For each node and link, the most informative suspect.
std::map<NodeIndices, const Suspect*> main_suspects(const SweepState& sweep_state);

/// One for each node of the sweep or of its node list. `assessment` has what the limits and the baseline found.
std::vector<NodeVerdict> node_verdicts(const Run& run, const SweepState& sweep_state, const Assessment& assessment);

}  // namespace launchmatrix
