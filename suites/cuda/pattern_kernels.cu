#include <algorithm>

#include "suites/cuda/cuda_check.hpp"
#include "suites/cuda/kernels.hpp"

namespace launchmatrix {
namespace {

constexpr unsigned pattern_threads = 256;

unsigned pattern_blocks(std::size_t words) {
  return static_cast<unsigned>(std::clamp<std::size_t>(words / pattern_threads / 4, 1, 8192));
}

__global__ void fill_kernel(Word* data, std::size_t words, Pattern pattern) {
  for (std::size_t i = blockIdx.x * pattern_threads + threadIdx.x; i < words; i += gridDim.x * pattern_threads) {
    data[i] = word_at(pattern, i);
  }
}

__global__ void verify_kernel(const Word* data, std::size_t words, Pattern pattern, KernelReport* report) {
  for (std::size_t i = blockIdx.x * pattern_threads + threadIdx.x; i < words; i += gridDim.x * pattern_threads) {
    if (data[i] != word_at(pattern, i)) {
      report->mismatch = i + 1;  // threads may race: any mismatch will do
      return;
    }
  }
}

template <class... Parameters>
void launch_over(const KernelQueue& queue, std::size_t words, void (*kernel)(Parameters...),
                 std::type_identity_t<Parameters>... arguments) {
  void* pointers[] = {&arguments...};
  CUDA_CALL(cudaLaunchKernel, kernel, pattern_blocks(words), pattern_threads, pointers, 0, queue.stream);
}

}  // namespace

void launch_fill(const KernelQueue& queue, Word* data, std::size_t words, const Pattern& pattern) {
  launch_over(queue, words, fill_kernel, data, words, pattern);
}

void launch_verify(const KernelQueue& queue, const Word* data, std::size_t words, const Pattern& pattern) {
  launch_over(queue, words, verify_kernel, data, words, pattern, queue.report);
}

}  // namespace launchmatrix
