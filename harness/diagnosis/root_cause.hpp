#pragma once

#include <span>

#include "harness/diagnosis/log_match.hpp"
#include "results/record/finding.hpp"

namespace launchmatrix {

/// Converts a log's matches, in order of appearance, into findings: root causes with their consequences as evidence,
/// then warnings, then harmless notes.
Findings rank_matches(std::span<const LogMatch> matches, const ClauseFlags& in_log);

}  // namespace launchmatrix
