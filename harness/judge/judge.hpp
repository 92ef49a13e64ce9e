#pragma once

#include "harness/judge/outcome.hpp"
#include "results/record/cell.hpp"
#include "results/record/launch.hpp"
#include "results/record/workload.hpp"

namespace launchmatrix {

/// Results for the first of `workload.suites` at least, in order. Suites that a crash or hang kept from starting have
/// none, and are to be launched again. `uses_mpi` is false for a launch whose ranks only report.
std::vector<SuiteResult> judge_suites(const Launch& launch, const Nodes& nodes, const Workload& workload,
                                      const Outcome& outcome, bool uses_mpi = true);

/// For a launch of a site's own program: what is wrong with its ranks and how they ended.
Findings judge_program_launch(const Launch& launch, const Nodes& nodes, const Outcome& outcome);

/// The stored part of the records, with each rank's cores and NUMA nodes.
std::vector<Rank> ranks_of(const RankRecords& records, const Nodes& nodes);

/// Adds `findings` to `result`, fails it if one is an error, and labels it if one is of a busy or throttled GPU.
void add_findings(SuiteResult& result, const Findings& findings);

}  // namespace launchmatrix
