// The peer accumulator. Short sums take one kernel with a barrier at each end. Long ones put the barriers into
// kernels of their own, so that no block waits while it holds a place that a peer's block needs.
#include <algorithm>
#include <cstdlib>
#include <cuda/atomic>

#include "suites/cuda/cuda_check.hpp"
#include "suites/cuda/kernels.hpp"

namespace launchmatrix {
namespace {

constexpr long long barrier_patience_cycles = 10'000'000'000;  // 5 s at 2 GHz

/// One rank's part of one sum, in words from the start of each buffer.
struct Share {
  Word* const* buffers;
  KernelReport* report;
  std::size_t input;
  std::size_t total;
  std::size_t length;
  Word barrier;  ///< the number of the next barrier
  int ranks;
  int self;
};

/// Lets the next kernel be set up while this one runs, then waits until the previous one's writes are visible.
__device__ void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Returns when the same block of every rank has arrived. `publish` makes this block's writes visible first.
template <cuda::thread_scope Scope>
__device__ void meet_peers(const Share& share, Word barrier, bool publish) {
  if (publish) __syncthreads();
  const unsigned flags = blockIdx.x * share.ranks;
  for (int peer = static_cast<int>(threadIdx.x); peer < share.ranks; peer += static_cast<int>(blockDim.x)) {
    if (peer == share.self) continue;
    const cuda::atomic_ref<Word, Scope> theirs(share.buffers[peer][flags + share.self]);
    const cuda::atomic_ref<Word, Scope> mine(share.buffers[share.self][flags + peer]);
    if (publish) {
      theirs.store(barrier, cuda::memory_order_release);
    } else {
      theirs.store(barrier, cuda::memory_order_relaxed);
    }
    const long long start = clock64();
    while (mine.load(cuda::memory_order_acquire) < barrier) {
      if (clock64() - start < barrier_patience_cycles) continue;
      share.report->barrier_timed_out = 1;
      mine.store(~Word{0}, cuda::memory_order_relaxed);  // later barriers in the queue do not wait again
    }
  }
  __syncthreads();
}

/// `Ranks` is the rank count where it is known at compile time, which puts all loads in flight at once; else 0.
template <int Ranks>
__device__ void sum_share(const Share& share) {
  const int ranks = Ranks != 0 ? Ranks : share.ranks;
  const std::size_t stride = std::size_t{2} * gridDim.x * blockDim.x;
  for (std::size_t i = std::size_t{2} * (blockIdx.x * blockDim.x + threadIdx.x); i < share.length; i += stride) {
    // Buffers are padded, so the word after an odd length can be read. It is not written.
    ulonglong2 sum{0, 0};
#pragma unroll 8
    for (int peer = 0; peer < ranks; ++peer) {
      const auto* buffer = reinterpret_cast<const Word*>(__ldg(reinterpret_cast<const unsigned long long*>(share.buffers) + peer));  // NOLINT(performance-no-int-to-ptr)
      const ulonglong2 pair = __ldcg(reinterpret_cast<const ulonglong2*>(buffer + share.input + i));
      sum.x += pair.x;
      sum.y += pair.y;
    }
#pragma unroll 8
    for (int peer = 0; peer < ranks; ++peer) {
      auto* buffer = reinterpret_cast<Word*>(__ldg(reinterpret_cast<const unsigned long long*>(share.buffers) + peer));  // NOLINT(performance-no-int-to-ptr)
      if (i + 1 < share.length) {
        __stcg(reinterpret_cast<ulonglong2*>(buffer + share.total + i), sum);
      } else {
        buffer[share.total + i] = sum.x;
      }
    }
  }
}

template <int Ranks>
__global__ void sum_kernel(const Share share) {
  follow_previous_kernel();
  sum_share<Ranks>(share);
}

template <cuda::thread_scope Scope>
__global__ void barrier_kernel(const Share share) {
  follow_previous_kernel();
  meet_peers<Scope>(share, share.barrier, true);
}

template <int Ranks, cuda::thread_scope Scope>
__global__ void fused_kernel(const Share share) {
  follow_previous_kernel();
  meet_peers<Scope>(share, share.barrier, false);
  sum_share<Ranks>(share);
  meet_peers<Scope>(share, share.barrier + 1, true);
}

using ShareKernel = void (*)(Share);

struct KernelSet {
  ShareKernel sum;
  ShareKernel fused;
  ShareKernel barrier;
};

template <int Ranks>
KernelSet kernels_for_count(bool one_gpu) {
  constexpr auto near = cuda::thread_scope_device;
  constexpr auto far = cuda::thread_scope_system;
  if (one_gpu) return {sum_kernel<Ranks>, fused_kernel<Ranks, near>, barrier_kernel<near>};
  return {sum_kernel<Ranks>, fused_kernel<Ranks, far>, barrier_kernel<far>};
}

KernelSet kernels_for(const PeerGroup& group) {
  switch (group.ranks) {
    case 2:
      return kernels_for_count<2>(group.one_gpu);
    case 3:
      return kernels_for_count<3>(group.one_gpu);
    case 4:
      return kernels_for_count<4>(group.one_gpu);
    case 8:
      return kernels_for_count<8>(group.one_gpu);
    default:
      return kernels_for_count<0>(group.one_gpu);
  }
}

int knob(const char* name, int usual) { const char* v = std::getenv(name); return v ? std::atoi(v) : usual; }

void launch_share(const KernelQueue& queue, ShareKernel kernel, std::size_t blocks, std::size_t threads, const Share& share) {
  static const int pdl = knob("K_PDL", 1);
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(static_cast<unsigned>(threads));
  config.stream = queue.stream;
  config.attrs = &overlap;
  // Blocks that start early hold their places while they wait, so only small grids may.
  config.numAttrs = pdl && queue.overlaps_launches && blocks <= PeerGroup::most_blocks ? 1 : 0;
  CUDA_CALL(cudaLaunchKernelEx, &config, kernel, share);
}

std::size_t divide_up(std::size_t count, std::size_t unit) { return (count + unit - 1) / unit; }

}  // namespace

void launch_accumulate(const KernelQueue& queue, PeerGroup& group, std::size_t words, bool barriers) {
  const auto start = group.share_start(group.self, words);
  Share share{group.buffers, queue.report, group.input() + start, group.total() + start,
              group.share_start(group.self + 1, words) - start, group.barriers_passed + 1, group.ranks, group.self};
  const auto kernels = kernels_for(group);
  // The same in every rank, so that each block has a twin to meet.
  const auto pairs = divide_up(words, std::size_t{2} * group.ranks);
  static const std::size_t threads = knob("K_THREADS", 256);
  static const std::size_t per_thread = knob("K_PER", 1);
  static const std::size_t longest_fused = knob("K_FUSED", 65536);
  const auto sum = [&] { launch_share(queue, kernels.sum, divide_up(pairs, threads * per_thread), threads, share); };
  if (!barriers || group.ranks == 1) {
    sum();
    return;
  }

  group.barriers_passed += 2;
  if (words <= longest_fused) {
    const auto most_blocks = std::clamp<std::size_t>(64 / group.ranks, 1, PeerGroup::most_blocks);
    launch_share(queue, kernels.fused, std::min(divide_up(pairs, 256), most_blocks), std::min<std::size_t>(divide_up(pairs, 32) * 32, 256), share);
    return;
  }
  launch_share(queue, kernels.barrier, 1, 32, share);
  sum();
  ++share.barrier;
  launch_share(queue, kernels.barrier, 1, 32, share);
}

}  // namespace launchmatrix
