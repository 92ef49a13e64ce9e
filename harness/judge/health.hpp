#pragma once

#include <span>

#include "results/record/finding.hpp"
#include "results/record/launch.hpp"
#include "results/record/rank.hpp"

namespace launchmatrix {

/// Uncorrected ECC errors, throttling and narrowed links, from the first and the last reading of each of `ranks`.
Findings judge_health(const Launch& launch, const std::vector<const Rank*>& ranks);

/// Warns of GPUs that held other processes than the `ranks` of all `launches` and their MPS server.
Findings judge_other_processes(std::span<const Launch> launches, const std::vector<const Rank*>& ranks);

}  // namespace launchmatrix
