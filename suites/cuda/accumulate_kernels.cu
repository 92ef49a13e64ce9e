// The peer accumulator's kernels. A short sum is one kernel with a barrier at each end. A long sum has separate barrier
// kernels, so that no waiting block occupies a multiprocessor that a peer's block needs.
#include <algorithm>
#include <cuda/atomic>

#include "suites/cuda/cuda_check.hpp"
#include "suites/cuda/kernels.hpp"

namespace launchmatrix {
namespace {

constexpr long long barrier_timeout_cycles = 10'000'000'000;  // 5 s at 2 GHz
constexpr std::size_t block_threads = 256;
constexpr std::size_t longest_fused_words = 262144;
/// As many pointers as a kernel's 4 KiB of parameters hold.
constexpr int max_ranks = 480;

/// One rank's part of one sum, in words from the start of each buffer. `Ranks` is the rank count where it is known at
/// compile time, which puts all loads in flight at once, and else zero.
template <int Ranks>
struct Share {
  KernelReport* report;
  std::size_t input;
  std::size_t total;
  std::size_t length;
  int ranks;
  int self;
  Word* buffers[Ranks != 0 ? Ranks : max_ranks];
};

/// Waits until the previous kernel's writes are visible, then lets the next one be set up while this one runs.
/// In the other order a whole queue of kernels would start early, and could fill the GPU with waiting blocks.
__device__ void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// The block's barrier counter, in the flag that no peer uses. Keeping it on the GPU lets a graph replay the launches.
template <int Ranks>
__device__ Word* barriers_passed(const Share<Ranks>& share) {
  return share.buffers[share.self] + blockIdx.x * share.ranks + share.self;
}

/// Returns when the same block of every rank has arrived. `publish` makes this block's writes visible first.
template <cuda::thread_scope Scope, int Ranks>
__device__ void meet_peers(const Share<Ranks>& share, Word barrier, bool publish) {
  if (publish) __syncthreads();
  const unsigned flags = blockIdx.x * share.ranks;
  for (int peer = static_cast<int>(threadIdx.x); peer < share.ranks; peer += static_cast<int>(blockDim.x)) {
    if (peer == share.self) continue;
    const cuda::atomic_ref<Word, Scope> theirs(share.buffers[peer][flags + share.self]);
    const cuda::atomic_ref<Word, Scope> mine(share.buffers[share.self][flags + peer]);
    theirs.store(barrier, publish ? cuda::memory_order_release : cuda::memory_order_relaxed);
    const long long start = clock64();
    while (mine.load(cuda::memory_order_acquire) < barrier) {
      if (clock64() - start < barrier_timeout_cycles) continue;
      share.report->barrier_timed_out = 1;
      mine.store(~Word{0}, cuda::memory_order_relaxed);  // later barriers in the queue do not wait again
    }
  }
  __syncthreads();
}

template <int Ranks>
__device__ void sum_share(const Share<Ranks>& share) {
  const int ranks = Ranks != 0 ? Ranks : share.ranks;
  const std::size_t stride = std::size_t{2} * gridDim.x * blockDim.x;
  for (std::size_t i = std::size_t{2} * (blockIdx.x * blockDim.x + threadIdx.x); i < share.length; i += stride) {
    // Buffers are padded, so the word after an odd length can be read. It is not written.
    ulonglong2 sum{0, 0};
#pragma unroll 8
    for (int peer = 0; peer < ranks; ++peer) {
      const ulonglong2 pair = __ldcg(reinterpret_cast<const ulonglong2*>(share.buffers[peer] + share.input + i));
      sum.x += pair.x;
      sum.y += pair.y;
    }
    if (i + 1 == share.length) {
      for (int peer = 0; peer < ranks; ++peer) share.buffers[peer][share.total + i] = sum.x;
      return;
    }
#pragma unroll 8
    for (int peer = 0; peer < ranks; ++peer)
      __stcg(reinterpret_cast<ulonglong2*>(share.buffers[peer] + share.total + i), sum);
  }
}

template <int Ranks>
__global__ void sum_kernel(const __grid_constant__ Share<Ranks> share) {
  follow_previous_kernel();
  sum_share(share);
}

template <cuda::thread_scope Scope, int Ranks>
__global__ void barrier_kernel(const __grid_constant__ Share<Ranks> share) {
  follow_previous_kernel();
  const Word barrier = __ldcg(barriers_passed(share)) + 1;
  meet_peers<Scope>(share, barrier, true);
  if (threadIdx.x == 0) *barriers_passed(share) = barrier;
}

template <cuda::thread_scope Scope, int Ranks>
__global__ void fused_kernel(const __grid_constant__ Share<Ranks> share) {
  follow_previous_kernel();
  const Word barrier = __ldcg(barriers_passed(share)) + 1;
  meet_peers<Scope>(share, barrier, false);
  sum_share(share);
  meet_peers<Scope>(share, barrier + 1, true);
  if (threadIdx.x == 0) *barriers_passed(share) = barrier + 1;
}

std::size_t divide_up(std::size_t count, std::size_t unit) { return (count + unit - 1) / unit; }

template <int Ranks>
void launch_for(const KernelQueue& queue, const PeerGroup& group, std::size_t words, bool barriers) {
  const auto start = group.share_start(group.self, words);
  Share<Ranks> share{queue.report,
                     group.input() + start,
                     group.total() + start,
                     group.share_start(group.self + 1, words) - start,
                     group.ranks,
                     group.self,
                     {}};
  std::copy_n(group.buffers, group.ranks, share.buffers);
  // Code that was built for an older GPU lacks the wait in `follow_previous_kernel`.
  static const bool follows_previous_kernel = [] {
    cudaFuncAttributes attributes{};
    CUDA_CALL(cudaFuncGetAttributes, &attributes, sum_kernel<Ranks>);
    return attributes.ptxVersion >= 90;
  }();
  const auto launch = [&](void (*kernel)(Share<Ranks>), std::size_t blocks, std::size_t threads, bool starts_early) {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{
        dim3(blocks), dim3(threads), 0,
        queue.stream, &overlap,      starts_early && queue.overlaps_launches && follows_previous_kernel ? 1U : 0U};
    CUDA_CALL(cudaLaunchKernelEx, &config, kernel, share);
  };

  // The block count is the same in every rank, so that each block has a peer block to synchronize with.
  const auto pairs = divide_up(words, std::size_t{2} * group.ranks);
  const auto blocks = divide_up(pairs, block_threads);
  constexpr auto near = cuda::thread_scope_device;
  constexpr auto far = cuda::thread_scope_system;
  if (barriers && words <= longest_fused_words) {
    // Limit the blocks so that those of all ranks fit on a small GPU at once.
    const auto max_blocks = std::clamp<std::size_t>(64 / group.ranks, 1, PeerGroup::max_blocks);
    launch(group.one_gpu ? fused_kernel<near, Ranks> : fused_kernel<far, Ranks>, std::min(blocks, max_blocks),
           std::min(divide_up(pairs, 32) * 32, block_threads), true);
    return;
  }
  const auto meet = [&] {
    if (barriers) launch(group.one_gpu ? barrier_kernel<near, Ranks> : barrier_kernel<far, Ranks>, 1, 32, true);
  };
  meet();
  // No early start: the waiting blocks would occupy the whole GPU.
  launch(sum_kernel<Ranks>, blocks, block_threads, false);
  meet();
}

}  // namespace

void launch_accumulate(const KernelQueue& queue, const PeerGroup& group, std::size_t words, bool barriers) {
  if (group.ranks > max_ranks)
    throw Failure("the ipc suite takes up to " + std::to_string(max_ranks) + " ranks on a node");
  const auto launch = group.ranks == 2   ? launch_for<2>
                      : group.ranks == 3 ? launch_for<3>
                      : group.ranks == 4 ? launch_for<4>
                      : group.ranks == 8 ? launch_for<8>
                                         : launch_for<0>;
  launch(queue, group, words, barriers && group.ranks > 1);
}

}  // namespace launchmatrix
