#pragma once

#include "results/record/run.hpp"
#include "results/verdict/assessment.hpp"

namespace launchmatrix {

/// Adds what the run's limits, its GPUs' health and their ceilings have to say of its merged `cells`.
void assess_acceptance(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment);

/// By name, why nodes fail whatever their cells show: they miss a limit on every node, or had new ECC errors.
std::map<std::string, std::string> unfit_nodes(const Run& run);

/// How many of its surveyed GPUs no rank has used, by the name of each node on which ranks used some but not all.
std::map<std::string, std::size_t> unused_gpus(const Run& run);

}  // namespace launchmatrix
