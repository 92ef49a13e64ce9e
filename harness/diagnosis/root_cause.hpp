#pragma once

#include <span>

#include "harness/diagnosis/sighting.hpp"
#include "results/finding.hpp"

namespace launchmatrix {

/// Turns a log's sightings, in order of appearance, into findings: root causes with what followed from them folded
/// into their evidence, then warnings, then harmless notes.
Findings weigh_sightings(std::span<const Sighting> sightings, const ClauseFlags& in_log);

}  // namespace launchmatrix
