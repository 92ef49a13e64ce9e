#pragma once

#include "results/record/run.hpp"
#include "results/verdict/assessment.hpp"

namespace launchmatrix {

void assess_nightly(const Run& run, Assessment& assessment);

/// What changed, as reports show it, with at most `max_rows` of one kind.
std::vector<Section> nightly_sections(const Nightly& nightly, std::size_t max_rows);

}  // namespace launchmatrix
