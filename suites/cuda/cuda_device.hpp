#pragma once

#include "results/record/machine.hpp"
#include "suites/cuda/kernels.hpp"
#include "suites/device/device.hpp"

namespace launchmatrix {

/// The GPUs that this process sees, in CUDA's order. Makes no context. Throws Failure if there is none.
std::vector<Gpu> list_cuda_gpus();
/// The bandwidth of a GPU's memory and the size of its cache.
GpuCeilings cuda_memory_ceilings(int ordinal);

/// One GPU, made current, with one stream.
class CudaDevice : public Device {
 public:
  explicit CudaDevice(int ordinal);

  cudaStream_t stream() const { return stream_.get(); }

  void* native_stream() const override { return stream(); }
  std::vector<double> time_each(int count, const std::function<void(int)>& operation) override;
  std::optional<bool> mps() const override;
  bool has_barriers() const override { return true; }
  bool can_share(Sharing sharing) const override;
  std::size_t free_bytes() const override;

  Buffer allocate(std::size_t words) override;
  Buffer allocate_pinned(std::size_t words) override;
  SharedBuffer allocate_shared(std::size_t words, Sharing sharing) override;
  Buffer open(const Export& exported, Sharing sharing) override;

  void fill(Word* data, std::size_t words, const Pattern& pattern) override;
  void copy(Word* to, const Word* from, std::size_t words) override;
  void accumulate(const PeerGroup& group, std::size_t words) override;
  void accumulate_in_step(const PeerGroup& group, std::size_t words, int count) override;
  void synchronize() override;
  void settle() override;
  std::optional<std::size_t> find_mismatch(const Word* data, std::size_t words, const Pattern& pattern) override;

 private:
  int ordinal_;
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  Buffer report_;
  KernelQueue queue_;
  /// The captured graph of sums, for the buffer and length in `graph_of_`.
  std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)> graph_{nullptr, cudaGraphExecDestroy};
  std::pair<Word*, std::size_t> graph_of_{};
};

// Memory from CUDA's virtual-memory API, shared by POSIX file descriptor, as NCCL and newer MPIs share theirs.

bool has_shareable_descriptors(int ordinal);
SharedBuffer allocate_virtual(int ordinal, std::size_t words);
Buffer open_virtual(int ordinal, const Export& exported);

}  // namespace launchmatrix
