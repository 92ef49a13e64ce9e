#pragma once

#include <cuda_runtime_api.h>

#include "suites/device/peer_group.hpp"

namespace launchmatrix {

/// Host memory in which kernels report errors. Zero means no error.
struct KernelReport {
  Word mismatch;  ///< one more than the index of a wrong word
  Word barrier_timed_out;
};

/// Where and how kernels are launched.
struct KernelQueue {
  cudaStream_t stream = nullptr;
  KernelReport* report = nullptr;
  bool overlaps_launches = false;  ///< programmatic dependent launch, from compute capability 9.0
};

void launch_fill(const KernelQueue& queue, Word* data, std::size_t words, const Pattern& pattern);
void launch_verify(const KernelQueue& queue, const Word* data, std::size_t words, const Pattern& pattern);
/// Queues one sum. With `barriers`, the kernels synchronize with the peers on the GPU.
void launch_accumulate(const KernelQueue& queue, const PeerGroup& group, std::size_t words, bool barriers);

}  // namespace launchmatrix
