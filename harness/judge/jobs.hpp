#pragma once

#include "results/record/cell.hpp"
#include "results/record/launch.hpp"

namespace launchmatrix {

/// Findings for concurrent jobs whose ranks shared GPUs or cores, and for foreign processes on their GPUs.
Findings judge_neighbours(const std::vector<Launch>& launches, const std::vector<Rank>& ranks, const Nodes& nodes);

/// One suite of all jobs as one result, with each job's slowdown against running alone.
SuiteResult merge_jobs(const std::vector<SuiteResult>& alone, const std::vector<SuiteResult>& together);

/// For ranks that each use every GPU that they see: warns if several ranks use the same GPU.
Findings judge_driven_gpus(const RankRecords& ranks);

}  // namespace launchmatrix
