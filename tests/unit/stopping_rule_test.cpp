#include "suites/worker/stopping_rule.hpp"

#include <gtest/gtest.h>

namespace launchmatrix {
namespace {

TEST(StoppingRule, NeedsSixSamplesHoweverLongTheyTook) {
  EXPECT_FALSE(has_enough_samples({1, 1, 1, 1, 1}, 100, 0.02));
  EXPECT_TRUE(has_enough_samples({1, 1, 1, 1, 1, 1}, 0, 0.02));
}

TEST(StoppingRule, StopsWhenTheMediansIntervalIsWithinThePrecision) {
  const Samples within_3_percent{97, 99, 100, 100, 101, 103};
  EXPECT_TRUE(has_enough_samples(within_3_percent, 0, 0.031));
  EXPECT_FALSE(has_enough_samples(within_3_percent, 0, 0.029));
}

TEST(StoppingRule, GivesNoisySamplesFourTimesAsLongForHalfTheInterval) {
  const Samples noisy{1, 2, 3, 4, 5, 6};
  const double precision = Workload{}.precision;
  EXPECT_FALSE(has_enough_samples(noisy, 0.0079, precision));
  EXPECT_TRUE(has_enough_samples(noisy, 0.0081, precision));
  EXPECT_FALSE(has_enough_samples(noisy, 0.031, precision / 2));
  EXPECT_TRUE(has_enough_samples(noisy, 0.033, precision / 2));
}

TEST(StoppingRule, BatchesFastOperationsAndTimesSlowOnesAlone) {
  EXPECT_NEAR(iterations_for({}, 1e-6), 500, 1);
  EXPECT_NEAR(iterations_for({.parts = 2}, 1e-6), 250, 1);
  EXPECT_EQ(iterations_for({.max_iterations = 64}, 1e-6), 64);
  EXPECT_EQ(iterations_for({.min_iterations = 8}, 0.2e-3), 8);
  EXPECT_EQ(iterations_for({.min_iterations = 8}, 1), 1);
}

}  // namespace
}  // namespace launchmatrix
