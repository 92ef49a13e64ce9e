#pragma once

#include "results/record/run.hpp"
#include "results/verdict/assessment.hpp"
#include "results/verdict/nightly/history.hpp"

namespace launchmatrix {

void assess_nightly(const Run& run, Assessment& assessment);

/// What changed, as reports show it, with at most `max_rows` of one kind.
std::vector<Section> nightly_sections(const Nightly& nightly, std::size_t max_rows);

/// Compares the run with one `baseline` night of `history`, or else with all of it, and writes the result into the
/// run's header. Each change says whether it needs another launch.
void compare_night(const History& history, std::optional<int> baseline, Run& run);

/// The same for a run of which nothing can be measured again. It lists the unchanged figures too.
Nightly compare_finished(const History& history, std::optional<int> baseline, Run run);

}  // namespace launchmatrix
