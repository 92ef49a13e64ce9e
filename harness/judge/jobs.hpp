#pragma once

#include "results/record/cell.hpp"
#include "results/record/launch.hpp"

namespace launchmatrix {

/// Whether the ranks of jobs that ran at the same time kept off each other's GPUs and cores.
Findings judge_neighbours(const std::vector<Launch>& launches, const std::vector<Rank>& ranks, const Nodes& nodes);

/// One suite of all jobs as one result, with each job's slowdown against running alone.
SuiteResult merge_jobs(const std::vector<SuiteResult>& alone, const std::vector<SuiteResult>& together);

/// A warning if ranks that each drive all the GPUs that they see have some in common.
Findings judge_driven_gpus(const RankRecords& ranks);

}  // namespace launchmatrix
