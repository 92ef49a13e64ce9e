// What the suites rely on in a Device, for host memory and for a real GPU alike.
#include <gmock/gmock.h>

#include "suites/device/host_device.hpp"
#include "suites/worker/failure.hpp"

#ifdef LAUNCHMATRIX_CUDA
#include "suites/cuda/cuda_device.hpp"
#endif

namespace launchmatrix {
namespace {

using DeviceFactory = std::unique_ptr<Device> (*)();

class DeviceContract : public testing::TestWithParam<DeviceFactory> {
 protected:
  std::vector<Word> read(const Word* data, std::size_t words) {
    std::vector<Word> values(words);
    device_->copy(values.data(), data, words);
    device_->synchronize();
    return values;
  }

  void flip_bit(Word* word, unsigned bit) {
    const Word flipped = read(word, 1).front() ^ (Word{1} << bit);
    device_->copy(word, &flipped, 1);
    device_->synchronize();
  }

  std::unique_ptr<Device> device_ = GetParam()();
};

constexpr std::array all_elements{Element::fixed64, Element::int32, Element::float32, Element::float16,
                                  Element::bfloat16};

TEST_P(DeviceContract, FillsWhatTheHostComputesAndNothingBeyond) {
  constexpr std::size_t words = 4099;
  const Buffer buffer = device_->allocate(words + 1);
  for (const auto element : all_elements) {
    const Pattern pattern{.element = element, .seed = 7, .weight = 3, .first = 11};
    device_->fill(buffer.get(), words + 1, poison(1));
    device_->fill(buffer.get(), words, pattern);
    std::vector<Word> expected(words + 1, word_at(poison(1), words));
    for (std::size_t i = 0; i < words; ++i) expected[i] = word_at(pattern, i);
    EXPECT_EQ(read(buffer.get(), words + 1), expected);
  }
}

TEST_P(DeviceContract, FindsAFlippedBitAtTheFirstTheLastAndAnOddIndex) {
  // The longest has more words than the verify kernel's largest grid covers in four passes.
  for (const std::size_t words : {1, 2, 257, 4099, 8'400'001}) {
    const Pattern pattern{.seed = words};
    const Buffer buffer = device_->allocate(words);
    device_->fill(buffer.get(), words, pattern);
    const std::size_t odd = std::min(words / 2 | 1U, words - 1);
    for (const auto& [index, bit] : {std::pair<std::size_t, unsigned>{0, 0}, {words - 1, 63}, {odd, 32}}) {
      EXPECT_EQ(device_->find_mismatch(buffer.get(), words, pattern), std::nullopt);
      flip_bit(buffer.get() + index, bit);
      EXPECT_EQ(device_->find_mismatch(buffer.get(), words, pattern), index) << "of " << words << " words";
      flip_bit(buffer.get() + index, bit);
    }
  }
}

TEST_P(DeviceContract, AMismatchIsAWrongResultThatNamesTheWord) {
  for (const auto element : all_elements) {
    const Pattern pattern{.element = element, .seed = 3};
    const Buffer buffer = device_->allocate(128);
    device_->fill(buffer.get(), 128, pattern);
    EXPECT_NO_THROW(device_->verify(buffer.get(), 128, pattern, "the data"));
    flip_bit(buffer.get() + 77, 5);
    EXPECT_THAT([&] { device_->verify(buffer.get(), 128, pattern, "the data"); },
                testing::Throws<Failure>(testing::AllOf(
                    testing::Property(&Failure::cause, "wrong-result"),
                    testing::Property(&Failure::what, testing::HasSubstr("the data of 1KiB: word 77")))));
  }
}

TEST_P(DeviceContract, CopiesThroughPinnedMemoryAndVerifiesThere) {
  constexpr std::size_t words = 1025;
  const Pattern pattern{.seed = 5};
  const Buffer first = device_->allocate(words);
  const Buffer second = device_->allocate(words);
  const Buffer pinned = device_->allocate_pinned(words);
  device_->fill(first.get(), words, pattern);
  device_->fill(second.get(), words, poison(5));
  device_->copy(pinned.get(), first.get(), words);
  device_->copy(second.get(), pinned.get(), words);
  EXPECT_EQ(device_->find_mismatch(second.get(), words, pattern), std::nullopt);
  pinned[words - 1] ^= 1U;
  EXPECT_EQ(device_->find_mismatch(pinned.get(), words, pattern), words - 1);
}

TEST_P(DeviceContract, ABufferOpenedByItsDescriptorIsTheSameMemory) {
  if (!device_->can_share(Sharing::descriptor)) GTEST_SKIP() << "this GPU cannot share memory by file descriptor";
  const auto shared = device_->allocate_shared(513, Sharing::descriptor);
  const Buffer opened = device_->open(shared.exported, Sharing::descriptor);
  device_->fill(shared.memory.get(), 513, Pattern{.seed = 9});
  EXPECT_EQ(device_->find_mismatch(opened.get(), 513, Pattern{.seed = 9}), std::nullopt);
}

TEST_P(DeviceContract, TheSharesOfAllRanksMakeTheTotal) {
  constexpr std::size_t words = 4097;
  PeerGroup group{.ranks = 3, .capacity = words};
  std::vector<Buffer> buffers;
  std::vector<Word*> addresses;
  for (int rank = 0; rank < group.ranks; ++rank) {
    addresses.push_back(buffers.emplace_back(device_->allocate(group.words())).get());
    device_->fill(addresses.back(), group.words(), poison(1));
    device_->fill(addresses.back() + group.input(), words, contribution(Element::fixed64, 1, rank, group.ranks));
  }
  group.buffers = addresses.data();
  const Pattern sum = total(Element::fixed64, 1, group.ranks);
  for (group.self = 0; group.self < group.ranks; ++group.self) {
    EXPECT_NE(device_->find_mismatch(addresses[0] + group.total(), words, sum), std::nullopt);
    device_->accumulate(group, words);
  }
  for (const Word* buffer : addresses)
    EXPECT_EQ(device_->find_mismatch(buffer + group.total(), words, sum), std::nullopt);
}

std::unique_ptr<Device> open_host() { return std::make_unique<HostDevice>(); }
INSTANTIATE_TEST_SUITE_P(Host, DeviceContract, testing::Values(open_host), [](const auto&) { return "memory"; });

#ifdef LAUNCHMATRIX_CUDA
std::unique_ptr<Device> open_gpu() { return std::make_unique<CudaDevice>(0); }
INSTANTIATE_TEST_SUITE_P(Cuda, DeviceContract, testing::Values(open_gpu), [](const auto&) { return "gpu0"; });
#endif

}  // namespace
}  // namespace launchmatrix
