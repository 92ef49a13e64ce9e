#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "suites/device/peer_group.hpp"
#include "suites/eigen/spectrum.hpp"
#include "suites/mpi/traffic.hpp"
#include "suites/nccl/transports.hpp"

namespace launchmatrix {
namespace {

double first_element(const Pattern& pattern, Word index) {
  const Word word = word_at(pattern, index);
  if (pattern.element == Element::int32) return static_cast<std::int32_t>(word);
  if (pattern.element == Element::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(word));
  if (pattern.element == Element::bfloat16) return std::bit_cast<float>(static_cast<std::uint32_t>(word << 16U));
  if ((word & 0xffffU) == 0) return 0;
  return std::ldexp(1024 + (word & 1023U), static_cast<int>(word >> 10U & 31U) - 25) * ((word & 0x8000U) != 0 ? -1 : 1);
}

TEST(TestData, SumsAreExactInEveryTypeForAnyRankCount) {
  for (const auto element : {Element::int32, Element::float32, Element::float16, Element::bfloat16}) {
    for (const int ranks : {1, 2, 7, 256, 4096}) {
      for (Word index = 0; index < 20; ++index) {
        double sum = 0;
        for (int rank = 0; rank < ranks; ++rank)
          sum += first_element(contribution(element, scramble(ranks), rank, ranks), index);
        ASSERT_NE(sum, 0);
        ASSERT_EQ(sum, first_element(total(element, scramble(ranks), ranks), index))
            << static_cast<int>(element) << " " << ranks;
      }
    }
  }
}

TEST(PeerShares, CoverAnyLengthAndStartOnSixteenBytes) {
  for (const int ranks : {1, 2, 3, 8, 47}) {
    for (const std::size_t length : {1, 3, 127, 4095, 4097, 300001}) {
      const PeerGroup group{.ranks = ranks};
      EXPECT_EQ(group.share_start(0, length), 0U);
      EXPECT_EQ(group.share_start(ranks, length), length);
      for (int rank = 0; rank < ranks; ++rank) {
        const auto start = group.share_start(rank, length);
        EXPECT_LE(start, group.share_start(rank + 1, length));
        EXPECT_TRUE(start % 2 == 0 || start == length);
      }
    }
  }
}

TEST(Pairing, EveryRankIsMeasuredAgainstItsEqualOnAnotherNode) {
  const std::vector<std::vector<int>> nodes{{0, 1}, {2, 3}, {4, 5}};
  std::vector<int> partners;
  for (int rank = 0; rank < 6; ++rank) {
    for (const auto& turn : partners_of(rank, nodes, true)) partners.push_back(turn.rank);
  }
  EXPECT_THAT(partners, testing::ElementsAre(2, 4, 3, 5, 0, -1, 1, -1, -1, 0, -1, 1));
  EXPECT_EQ(partners_of(5, nodes, false).at(0).rank, 4);
}

TEST(NcclLog, NamesEachTransportOnce) {
  EXPECT_EQ(transports_in_log("n:1:2 [0] NCCL INFO Using network IB\n"
                              "n:1:2 [0] NCCL INFO Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM/read\n"
                              "n:1:2 [0] NCCL INFO Channel 01/0 : 0[0] -> 1[1] via P2P/CUMEM/read\n"
                              "n:1:2 [0] NCCL INFO Channel 00 : 0[0] -> 2[2] via SHM/direct/direct\n"
                              "n:1:2 [0] NCCL INFO Channel 00/0 : 0[0] -> 4[0] [send] via NET/IB/1/GDRDMA\n"),
            (Strings{"P2P/CUMEM", "SHM", "NET/IB/GDRDMA"}));
}

TEST(NcclLog, GivesEachNetworkOneNameAndLeavesOutWhatMpiConnectedEarlier) {
  const auto via = [](const std::string& transport) {
    return "NCCL INFO Channel 00/0 : 0[0] -> 8[0] [send] via " + transport + "\n";
  };
  for (const char* plugin : {"IB", "IBext", "IBext_v8", "NCCL RDMA Plugin v10"})
    EXPECT_EQ(transports_in_log(via(fmt::format("NET/{}/1/GDRDMA", plugin))), Strings{"NET/IB/GDRDMA"});
  for (const char* plugin : {"Libfabric", "AWS Libfabric", "OFI"})
    EXPECT_EQ(transports_in_log(via(fmt::format("NET/{}/1", plugin))), Strings{"NET/Libfabric"});
  const auto earlier = "NCCL INFO P2P plugin v8 UCX\n" + via("SHM/direct/direct");
  EXPECT_EQ(transports_in_log(earlier + via("NET/NCCL RDMA Plugin v8/0"), earlier.size()), Strings{"NET/UCX"});
  EXPECT_EQ(transports_in_log("NCCL INFO CollNet 00/0 : 0 [send] via COLLNET/SHARP/0/GDRDMA\n"),
            Strings{"COLLNET/SHARP/GDRDMA"});
}

TEST(MpiWindow, HasOsusMessagesUpTo4MiBAndNoMoreBytesBeyond) {
  constexpr std::size_t mib = (1U << 20U) / sizeof(Word);
  EXPECT_THAT((std::array{window_for(1), window_for(4 * mib), window_for(16 * mib), window_for(1024 * mib)}),
              testing::ElementsAre(64, 64, 16, 2));
}

TEST(NcclLog, ShowsLibfabricOverTcpAsSocketsAndWhatBecameOfNvlinkSharp) {
  const std::string channel = "n:1:2 [0] NCCL INFO Channel 00/0 : 0[0] -> 4[0] [send] via NET/Libfabric/1\n";
  EXPECT_EQ(transports_in_log("NCCL INFO NET/OFI Selected provider is tcp, fabric is x\n" + channel),
            (Strings{"NET/Socket", "libfabric provider tcp"}));
  EXPECT_EQ(transports_in_log("NCCL INFO NET/OFI Selected Provider is cxi (found 4 nics)\n" + channel),
            (Strings{"NET/Libfabric", "libfabric provider cxi"}));
  const std::string set_up = "NCCL INFO NVLS comm 0x1 headRank 0 nHeads 8\n";
  EXPECT_EQ(transports_in_log(set_up), Strings{to_string(Label::nvls_used)});
  EXPECT_EQ(transports_in_log(set_up + "NCCL INFO Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2\n"),
            Strings{to_string(Label::nvls_failed)});
}

TEST(Eigen, TheMatrixHasThePowerSumsOfItsSpectrum) {
  const auto matrix = matrix_with_known_spectrum(50, 1);
  double trace = 0;
  for (int i = 0; i < 50; ++i) trace += matrix[i * 51];
  EXPECT_NEAR(trace, 50 * 51 / 2.0, 1e-9);
  EXPECT_NEAR(std::inner_product(matrix.begin(), matrix.end(), matrix.begin(), 0.0), 50 * 51 * 101 / 6.0, 1e-7);
  EXPECT_GT(std::abs(matrix[1]), 0.1);
}

TEST(Eigen, NanOrAWrongValueFails) {
  EXPECT_EQ(spectrum_error({1, 2, 3}), "");
  EXPECT_THAT(spectrum_error({1, NAN, 3}), testing::HasSubstr("eigenvalue 2 is nan"));
  EXPECT_NE(spectrum_error({1, 2, 3.000001}), "");
}

}  // namespace
}  // namespace launchmatrix
