#pragma once

#include <span>

#include "harness/diagnosis/log_match.hpp"
#include "results/record/finding.hpp"

namespace launchmatrix {

/// Turns a log's sightings, in order of appearance, into findings: root causes with what followed from them folded
/// into their evidence, then warnings, then harmless notes.
Findings rank_matches(std::span<const LogMatch> matches, const ClauseFlags& in_log);

}  // namespace launchmatrix
