#pragma once

#include "results/record/cell.hpp"
#include "results/record/run.hpp"
#include "results/verdict/assessment.hpp"

namespace launchmatrix {

/// Adds what the run's limits, its GPUs' health and their ceilings have to say of its merged `cells`.
void assess_acceptance(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment);

/// By name, why nodes fail whatever their cells show: they miss a limit on every node, or had new ECC errors.
std::map<std::string, std::string> unfit_nodes(const Run& run);

/// How many of its surveyed GPUs no rank has used, by the name of each node on which ranks used some but not all.
std::map<std::string, std::size_t> unused_gpus(const Run& run);

// The parts of `assess_acceptance`.

void assess_limits(const Run& run, Assessment& assessment);
void assess_health(const Run& run, Assessment& assessment);
void assess_ceilings(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment);

/// By host, the uncorrected ECC errors that its GPUs had during the run. Hosts without any are left out.
std::map<std::string, std::uint64_t> new_ecc_errors_by_host(const Run& run);

}  // namespace launchmatrix
