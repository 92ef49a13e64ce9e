#include <gmock/gmock.h>

#include "harness/run/burn_in_pace.hpp"
#include "suites/worker/sustained_point.hpp"

namespace launchmatrix {
namespace {

/// What a burn-in has used at its end, if its rounds take at least 10 s and otherwise as long as they are told to.
RunUse paced_burn_in(double hours, double launches_in_a_round, double bytes_each) {
  RunUse total;
  for (RunUse round{10, launches_in_a_round, launches_in_a_round * bytes_each}; total.seconds < hours * 3600 - 1;) {
    total = {total.seconds + round.seconds, total.steps + round.steps, total.record_bytes + round.record_bytes,
             total.rounds + 1};
    round.seconds = std::max(next_round_seconds(hours * 3600, 40'000, total, round), 10.0);
  }
  return total;
}

TEST(BurnInPace, StaysWithinSlurmsDefaultStepsAndTheRecordsSize) {
  for (const auto& [hours, nodes, bytes] :
       {std::tuple{12, 128, 14'000}, {120, 128, 14'000}, {12, 1280, 5'000}, {12, 128, 500}}) {
    const auto used = paced_burn_in(hours, nodes, bytes);
    EXPECT_LT(used.steps, 40'000);
    EXPECT_LE(used.record_bytes, max_burn_in_record_bytes);
    EXPECT_LT(used.seconds, hours * 3600 + 10);
  }
}

TEST(BurnInPace, LeavesASmallBurnInItsShortLaunchesAndALargeOneEightRounds) {
  EXPECT_EQ(paced_burn_in(1, 4, 14'000).rounds, 360);
  EXPECT_EQ(paced_burn_in(12, 1280, 100'000).rounds, 8);
}

TEST(SustainedLevel, IgnoresLoneSpikesButNotASlowStretchOrFrequentOnes) {
  Samples times(100, 1);
  times[10] = times[50] = times[51] = 9;
  EXPECT_EQ(sustained_level(times), 1);
  times[52] = 3;
  EXPECT_EQ(sustained_level(times), 3);
  for (std::size_t pass = 0; pass < times.size(); pass += 8) times[pass] = 5;
  EXPECT_EQ(sustained_level(times), 5);
}

TEST(SustainedLevel, OfManyShortPassesIgnoresAHiccupButNotASlowEnd) {
  Samples times(10'000, 1);
  std::fill_n(times.begin() + 500, 30, 9);
  EXPECT_EQ(sustained_level(times), 1);
  std::fill_n(times.rbegin(), 200, 2);
  EXPECT_EQ(sustained_level(times), 2);
}

TEST(SustainedPoint, NamesAPartThatSlowedDownInItsLastPasses) {
  const auto pass = [](double second) {
    return Point{
        .time_us = (1 + second) / 2, .slowest_us = 1, .gb_per_s = 2 / (1 + second), .parts = {{{0}, 1}, {{1}, second}}};
  };
  SustainedPoint sustained(pass(1));
  for (int i = 1; i < 100; ++i) sustained.add(pass(i < 97 ? 1 : 3));
  const auto point = sustained.point();
  EXPECT_EQ(std::tuple(point.time_us, point.gb_per_s, point.slowest_rank), std::tuple(2, 0.5, 1));
  EXPECT_EQ(std::pair(point.parts[0].value, point.parts[1].value), std::pair(1.0, 3.0));
}

}  // namespace
}  // namespace launchmatrix
