#pragma once

#include "results/sweep/standing.hpp"

namespace launchmatrix {

/// Whether it is a slowdown that other jobs on the node may have caused.
bool is_on_shared_node(const Standing& standing, const Suspicion& suspicion);

/// For each node and link, the suspicion that says most.
std::map<Places, const Suspicion*> main_suspicions(const Standing& standing);

/// One for each node of the sweep or of its node list. `assessment` has what the limits and the baseline found.
std::vector<NodeVerdict> node_verdicts(const Run& run, const Standing& standing, const Assessment& assessment);

}  // namespace launchmatrix
