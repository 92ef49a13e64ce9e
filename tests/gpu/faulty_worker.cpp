// The product's worker on a real GPU, but for one flipped bit in the inputs that it fills. $TEST_WRONG_MULTIPLE selects
// them: those whose number of words is a multiple of it, after the first $TEST_SPARED_INPUTS. The real copy, sum,
// message or collective then carries the bit.
#include "suites/cuda/cuda_device.hpp"
#include "suites/worker/platform.hpp"

namespace launchmatrix {
namespace {

class CorruptingGpu : public CudaDevice {
 public:
  using CudaDevice::CudaDevice;

  void fill(Word* data, std::size_t words, const Pattern& pattern) override {
    CudaDevice::fill(data, words, pattern);
    const bool is_input = pattern.weight != 0 && pattern.weight != poison(0).weight;
    if (!is_input || words % multiple_ != 0 || spared_inputs_-- > 0) return;
    // This bit is in the exponent of each floating-point type, so no sum rounds it away.
    const Word flipped = word_at(pattern, 0) ^ (Word{1} << 29U);
    synchronize();
    copy(data, &flipped, 1);
    synchronize();
  }

 private:
  std::size_t multiple_ = std::stoul(current_environment().at("TEST_WRONG_MULTIPLE"));
  int spared_inputs_ = std::stoi(current_environment().at("TEST_SPARED_INPUTS"));
};

}  // namespace
}  // namespace launchmatrix

int main(int argc, char** argv) {
  using namespace launchmatrix;
  auto platform = cuda_platform();
  // Only in rank 0, since the same bit in two inputs could cancel in their sum.
  if (launcher_rank(current_environment()) == 0)
    platform.open_gpu = [](int ordinal) { return std::make_unique<CorruptingGpu>(ordinal); };
  return worker_main(argc, argv, platform);
}
