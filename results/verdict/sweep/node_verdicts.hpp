#pragma once

#include "results/verdict/acceptance/acceptance.hpp"
#include "results/verdict/sweep/sweep_state.hpp"

namespace launchmatrix {

/// Whether it is a slowdown that other jobs on the node may have caused.
bool is_on_shared_node(const SweepState& sweep_state, const Suspect& suspect);

/// For each node and link, the most informative suspect.
std::map<NodeIndices, const Suspect*> main_suspects(const SweepState& sweep_state);

/// One for each node of the sweep or of its node list. `assessment` has what the limits and the baseline found.
std::vector<NodeVerdict> node_verdicts(const Run& run, const SweepState& sweep_state, const Assessment& assessment);

}  // namespace launchmatrix
