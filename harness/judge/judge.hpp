#pragma once

#include "harness/judge/outcome.hpp"
#include "results/record/cell.hpp"
#include "results/record/launch.hpp"
#include "results/record/workload.hpp"

namespace launchmatrix {

/// Results for `workload.suites`, in order, and at least for the first. Suites that a crash or hang kept from starting
/// get no result, and must be launched again. `uses_mpi` is false if the ranks do not initialize MPI.
std::vector<SuiteResult> judge_suites(const Launch& launch, const Nodes& nodes, const Workload& workload,
                                      const Outcome& outcome, bool uses_mpi = true);

/// For a launch of a site's own program: what is wrong with its ranks and how they ended.
Findings judge_program_launch(const Launch& launch, const Nodes& nodes, const Outcome& outcome);

/// The stored part of the records, with each rank's cores and NUMA nodes.
std::vector<Rank> ranks_of(const RankRecords& records, const Nodes& nodes);

/// Adds `findings` to `result`. An error fails the result, and a busy or throttled GPU adds a label.
void add_findings(SuiteResult& result, const Findings& findings);

}  // namespace launchmatrix
