// How often healthy simulated machines are blamed, and how often a small slowdown is found. Each test prints its rate.
#include <gtest/gtest.h>

#include "tests/simulations/planted_machine.hpp"
#include "tests/unit/simulated_cluster.hpp"
#include "tests/unit/simulated_site.hpp"

namespace launchmatrix {
namespace {

std::string reasons_of(const JudgedRun& judged) {
  Strings reasons;
  for (const auto& verdict : judged.assessment.node_verdicts) reasons.push_back(verdict.reason);
  append(reasons, judged.gaps());
  std::erase(reasons, "");
  return join(reasons, "; ");
}

/// The parameter is whether the sweep is of pairs.
class SweepRates : public testing::TestWithParam<bool> {
 protected:
  static SimulatedCluster cluster_of(int nodes, unsigned seed) { return {nodes, !GetParam(), GetParam(), seed}; }
};

INSTANTIATE_TEST_SUITE_P(, SweepRates, testing::Bool(),
                         [](const auto& each) { return each.param ? "Pairs" : "EachNode"; });

TEST_P(SweepRates, NoGoodNodeIsNamedIn200SweepsOf1024) {
  Samples rounds;
  for (unsigned seed = 0; seed < 200; ++seed) {
    auto cluster = cluster_of(1024, seed);
    // Every other machine also has launches that are 40% slow by chance.
    cluster.spike_share = seed % 2 == 0 ? 0 : 0.01;
    rounds.push_back(cluster.sweep());
    EXPECT_EQ(cluster.verdict(), Verdict::pass) << "seed " << seed << ": " << cluster.outcome();
  }
  fmt::print("A median of {} rounds, and at most {}\n", median(rounds), std::ranges::max(rounds));
}

TEST_P(SweepRates, SmallHealthySweepsPass) {
  int failures = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    auto cluster = cluster_of(std::array{2, 3, 4, 5, 8, 16}[seed % 6], seed);
    cluster.spike_share = seed % 12 < 6 ? 0 : 0.05;
    cluster.run.header.rounds = seed % 5 == 0 ? 10 : 1;
    cluster.run_all();
    if (cluster.verdict() == Verdict::pass) continue;
    ++failures;
    fmt::print("seed {}: {} {}\n", seed, cluster.outcome(), reasons_of(judge_run(cluster.run)));
  }
  fmt::print("{} of 600 did not pass\n", failures);
  EXPECT_LE(failures, 3);
}

TEST_P(SweepRates, SmallHealthySweepsWithAFigureForEachGpuPass) {
  int failures = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    PlantedMachine machine(seed, 0.03);
    launchmatrix::Run run;
    run.header.suites = {"copy", "mpi"};
    run.header.sweep =
        GetParam() ? Sweep{.pairs = true, .pair_cells = {"two"}} : Sweep{.each_node = true, .node_cells = {"one"}};
    for (int node = 1; node <= std::array{2, 3, 4, 5, 8, 16}[seed % 6]; ++node)
      run.header.nodes.push_back(PlantedMachine::node_named(fmt::format("n{}", node)));
    SimulatedDriver(run, [&](const SweepLaunch& trial) { return machine.launch(trial); }).run_all();
    const auto judged = judge_run(run);
    if (judged.verdict == Verdict::pass) continue;
    ++failures;
    fmt::print("seed {}: {}\n", seed, reasons_of(judged));
  }
  fmt::print("{} of 600 did not pass\n", failures);
  EXPECT_LE(failures, 3);
}

TEST_P(SweepRates, TwinsThatDifferForGoodAreNotNamed) {
  int failures = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    auto cluster = cluster_of(256, seed);
    cluster.noise = 0.005;
    for (const auto& node : cluster.present)
      cluster.slow[node] = 2 * std::exp(std::normal_distribution(0.0, 0.04)(cluster.random));
    cluster.sweep();
    failures += cluster.verdict() == Verdict::pass ? 0 : 1;
  }
  fmt::print("{} of 40 did not pass\n", failures);
  EXPECT_LE(failures, 1);
}

TEST_P(SweepRates, ANodeThatIsTenPercentSlowInOneFigureIsNamed) {
  for (const auto& [nodes, sweeps] : {std::pair(16, 400), std::pair(128, 400), std::pair(1024, 200)}) {
    int named = 0;
    for (int seed = 0; seed < sweeps; ++seed) {
      auto cluster = cluster_of(nodes, seed);
      cluster.one_figure = true;
      const auto slow = cluster.present[cluster.random() % nodes];
      cluster.slow[slow] = 1.1;
      cluster.sweep();
      named += cluster.outcome() == "fail " + slow ? 1 : 0;
    }
    fmt::print("Named in {} of {} sweeps of {}\n", named, sweeps, nodes);
    EXPECT_GE(100 * named, 95 * sweeps) << nodes << " nodes";
  }
}

// benchmarks/alarms.cpp measures the same over more nights.
TEST(NightRates, AtMostOneInAHundredNightsOf1000SeriesIsAFalseAlarm) {
  int alarms = 0;
  for (unsigned seed = 1; seed <= 6; ++seed) {
    SimulatedSite site(seed, 1000, 0.01, 0.05);
    for (int night = 0; night < 100; ++night) alarms += site.night().empty() ? 0 : 1;
  }
  fmt::print("False alarms on {} of 600 nights\n", alarms);
  EXPECT_LE(alarms, 6);
}

}  // namespace
}  // namespace launchmatrix
