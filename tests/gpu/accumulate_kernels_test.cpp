// Every variant of the accumulator's kernels on one GPU. The ranks are streams of one process, so their kernels run at
// the same time without MPS, and the system-scope kernels, which several GPUs use, run here too.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "suites/cuda/cuda_device.hpp"
#include "suites/worker/failure.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

using namespace std::chrono_literals;

/// The number of ranks, and whether the barriers have the scope of one GPU.
using Variant = std::tuple<int, bool>;

constexpr std::size_t longest_fused = 262144;
constexpr std::size_t shortest_split = longest_fused + 1;
/// Fewer words than ranks, odd, and on both sides of each change of share alignment or kernel.
constexpr std::array<std::size_t, 8> lengths{1, 3, 127, 4095, 4097, longest_fused, shortest_split, 1'000'003};

class AccumulateKernels : public testing::TestWithParam<Variant> {
 protected:
  AccumulateKernels() {
    for (int rank = 0; rank < ranks_; ++rank) {
      auto& device = *devices_.emplace_back(std::make_unique<CudaDevice>(0));
      addresses_.push_back(buffers_.emplace_back(device.allocate(group(0).words())).get());
      device.fill(addresses_.back(), group(0).words(), Pattern{.weight = 0});
      device.synchronize();
    }
  }

  PeerGroup group(int rank) const {
    return {.ranks = ranks_,
            .self = rank,
            .capacity = lengths.back() + 1,
            .buffers = addresses_.data(),
            .one_gpu = std::get<1>(GetParam())};
  }

  void prepare(int rank, std::size_t words, Word seed) {
    devices_[rank]->fill(addresses_[rank] + group(0).input(), words,
                         contribution(Element::fixed64, seed, rank, ranks_));
    devices_[rank]->fill(addresses_[rank] + group(0).total(), words + 1, poison(seed));
  }

  void expect_total(int rank, std::size_t words, Word seed) {
    const Word* result = addresses_[rank] + group(0).total();
    auto guard = poison(seed);
    guard.first = words;
    EXPECT_EQ(devices_[rank]->find_mismatch(result, words, total(Element::fixed64, seed, ranks_)), std::nullopt)
        << "rank " << rank << ", " << words << " words";
    EXPECT_EQ(devices_[rank]->find_mismatch(result + words, 1, guard), std::nullopt) << words << " words";
  }

  /// Writes the flags in the buffer of `rank` as if every peer had come to that barrier.
  void let_peers_arrive(int rank, Word barrier) {
    const std::vector<Word> flags(std::size_t{PeerGroup::max_blocks}, barrier);
    for (int peer = 0; peer < ranks_; ++peer) {
      if (peer == rank) continue;
      ASSERT_EQ(cudaMemcpy2DAsync(addresses_[rank] + peer, ranks_ * sizeof(Word), flags.data(), sizeof(Word),
                                  sizeof(Word), flags.size(), cudaMemcpyHostToDevice, observer_.stream()),
                cudaSuccess);
    }
    observer_.synchronize();
  }

  bool still_waits(int rank) {
    std::this_thread::sleep_for(50ms);
    return cudaStreamQuery(devices_[rank]->stream()) == cudaErrorNotReady;
  }

  template <class Work>
  void in_every_rank(const Work& work) {
    std::vector<std::future<void>> threads;
    threads.reserve(devices_.size());
    for (int rank = 0; rank < ranks_; ++rank) threads.push_back(std::async(std::launch::async, work, rank));
    for (auto& thread : threads) thread.get();
  }

  int ranks_ = std::get<0>(GetParam());
  CudaDevice observer_{0};
  std::vector<std::unique_ptr<CudaDevice>> devices_;
  std::vector<Buffer> buffers_;
  std::vector<Word*> addresses_;
};

TEST_P(AccumulateKernels, SumExactlyOneRankAtATime) {
  Word seed = 0;
  for (const auto words : lengths) {
    for (const bool barriers : {false, true}) {
      ++seed;
      for (int rank = 0; rank < ranks_; ++rank) {
        prepare(rank, words, seed);
        devices_[rank]->synchronize();
      }
      for (int rank = 0; rank < ranks_; ++rank) {
        let_peers_arrive(rank, ~Word{0});
        barriers ? devices_[rank]->accumulate_in_step(group(rank), words, 1)
                 : devices_[rank]->accumulate(group(rank), words);
        devices_[rank]->synchronize();
      }
      for (int rank = 0; rank < ranks_; ++rank) expect_total(rank, words, seed);
    }
  }
}

TEST_P(AccumulateKernels, WaitForARankWhoseInputIsLate) {
  Word seed = 0;
  for (const auto words : lengths) {
    // 35 sums are two replays of the graph and three single launches.
    for (const int sums : {1, 35}) {
      ++seed;
      in_every_rank([&](int rank) {
        if (seed % ranks_ == static_cast<Word>(rank)) std::this_thread::sleep_for(10ms);
        prepare(rank, words, seed);
        devices_[rank]->accumulate_in_step(group(rank), words, sums);
        expect_total(rank, words, seed);
      });
    }
  }
}

TEST_P(AccumulateKernels, NeitherStartNorEndBeforeAllPeersDo) {
  if (ranks_ == 1) return SUCCEED() << "one rank has no barrier";
  Word barrier = 0;
  // The fused kernel comes first, as it advances the barriers of all its blocks and the split kernels only the first's.
  for (const auto words : {longest_fused, shortest_split}) {
    prepare(0, words, words);
    devices_[0]->accumulate_in_step(group(0), words, 1);
    const auto is_untouched = [&] {
      return !observer_.find_mismatch(addresses_[0] + group(0).total(), words, poison(words));
    };
    EXPECT_TRUE(still_waits(0));
    EXPECT_TRUE(is_untouched());
    let_peers_arrive(0, ++barrier);
    EXPECT_TRUE(still_waits(0));
    EXPECT_FALSE(is_untouched());
    let_peers_arrive(0, ++barrier);
    EXPECT_NO_THROW(devices_[0]->synchronize());
  }
}

std::string variant_name(const testing::TestParamInfo<Variant>& info) {
  return fmt::format("{}_ranks_{}_scope", std::get<0>(info.param), std::get<1>(info.param) ? "device" : "system");
}

// 2, 3, 4 and 8 ranks have kernels of their own.
INSTANTIATE_TEST_SUITE_P(All, AccumulateKernels, testing::Combine(testing::Values(1, 2, 3, 4, 5, 8), testing::Bool()),
                         variant_name);

class BarrierTimeout : public AccumulateKernels {};

TEST_P(BarrierTimeout, AnAbsentPeerIsAHangAndNotAnEndlessWait) {
  // Between them, the two variants cover both scopes and both kinds of kernel.
  const auto words = group(0).one_gpu ? longest_fused : shortest_split;
  devices_[0]->accumulate_in_step(group(0), words, 1000);  // hours, if every barrier waited again
  EXPECT_THAT([&] { devices_[0]->synchronize(); },
              testing::Throws<Failure>(testing::Property(&Failure::cause, "hang")));
}

INSTANTIATE_TEST_SUITE_P(All, BarrierTimeout, testing::Combine(testing::Values(2), testing::Bool()), variant_name);

}  // namespace
}  // namespace launchmatrix
