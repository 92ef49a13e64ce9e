#pragma once

// The parts of `assess_acceptance`.

#include "results/record/parts.hpp"
#include "results/record/run.hpp"
#include "results/verdict/acceptance/acceptance.hpp"

namespace launchmatrix {

void assess_limits(const Run& run, Assessment& assessment);
void assess_health(const Run& run, Assessment& assessment);
void assess_ceilings(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment);

/// By host, the uncorrected ECC errors that its GPUs had during the run. Hosts without any are left out.
std::map<std::string, std::uint64_t> new_ecc_errors_by_host(const Run& run);

}  // namespace launchmatrix
