#pragma once

#include <expected>

#include "results/record/machine.hpp"

namespace launchmatrix {

/// Positions in the list of GPUs that a rank was granted.
using GpuIndices = std::vector<std::size_t>;

/// The GPUs that `mask` shows to the node's `local_rank`th rank, or why it cannot be applied. With `gpus_per_task`,
/// the mask counts within the rank's slice of `granted`. For `nearest` these are the candidates, the preferred first.
std::expected<GpuIndices, std::string> resolve_mask(const std::string& mask, int gpus_per_task, int local_rank,
                                                    const std::vector<Gpu>& granted, const std::string& cpus);

}  // namespace launchmatrix
