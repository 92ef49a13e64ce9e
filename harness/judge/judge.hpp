#pragma once

#include <span>

#include "harness/judge/outcome.hpp"
#include "results/record/cell.hpp"
#include "results/record/finding.hpp"
#include "results/record/launch.hpp"
#include "results/record/rank.hpp"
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

/// Uncorrected ECC errors, throttling and narrowed links, from the first and the last reading of each of `ranks`.
Findings judge_health(const Launch& launch, const std::vector<const Rank*>& ranks);

/// Warns of GPUs that held other processes than the `ranks` of all `launches` and their MPS server.
Findings judge_other_processes(std::span<const Launch> launches, const std::vector<const Rank*>& ranks);

/// Warns if NCCL's `transports` bypass the RDMA ports or the NVLink of the ranks' nodes, unless `launch` asked for
/// that.
Findings judge_transports(const Launch& launch, const Nodes& nodes, const RankRecords& ranks,
                          const Strings& transports);

/// Findings for concurrent jobs whose ranks shared GPUs or cores, and for foreign processes on their GPUs.
Findings judge_neighbours(const std::vector<Launch>& launches, const std::vector<Rank>& ranks, const Nodes& nodes);

/// One suite of all jobs as one result, with each job's slowdown against running alone.
SuiteResult merge_jobs(const std::vector<SuiteResult>& alone, const std::vector<SuiteResult>& together);

/// For ranks that each use every GPU that they see: warns if several ranks use the same GPU.
Findings judge_driven_gpus(const RankRecords& ranks);

}  // namespace launchmatrix
