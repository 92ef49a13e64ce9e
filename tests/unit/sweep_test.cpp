// The machine is simulated. Its launches are chosen by the product's planner, and judged by its verdict.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <ranges>

#include "launchers/batch/slurm/slurm.hpp"
#include "results/verdict/verdict.hpp"
#include "support/host_list.hpp"
#include "tests/unit/simulated_cluster.hpp"

namespace launchmatrix {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Sweep, ALuckyLaunchIsNoYardstick) {
  SimulatedCluster cluster(4, true, false);
  cluster.run.header.rounds = 12;
  cluster.lucky_rounds = {{"n2", {1, 2, 4, 6}}, {"n3", {3, 11}}, {"n4", {9, 10}}};
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "");
}

TEST(Sweep, ANodeWithAGpuThatHadNoRankIsUntested) {
  SimulatedCluster cluster(3, true, false);
  for (auto& node : cluster.run.header.nodes) node.worker.gpus = {{.uuid = node.name + "a"}, {.uuid = node.name + "b"}};
  cluster.sweep();
  for (auto& launch : cluster.run.launches) {
    const auto& node = launch.nodes.front();
    launch.ranks = {{.gpu = node + "a"}, {.gpu = node + (node == "n2" ? "a" : "b")}};
  }
  EXPECT_EQ(cluster.outcome(), "untested n2");
  EXPECT_EQ(cluster.verdict(), Verdict::incomplete);
}

TEST(Sweep, PassingSlowLaunchesNameNobody) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    for (const int count : {2, 3, 4, 5, 16}) {
      SimulatedCluster cluster(count, true, true, seed);
      cluster.spike_share = 0.1;
      cluster.sweep();
      EXPECT_EQ(cluster.verdict(), Verdict::pass) << count << " nodes, seed " << seed << ": " << cluster.outcome();
    }
  }
}

TEST(Sweep, FindsASlowAndAHungNodeAmongFourInEveryPlace) {
  for (const auto& [each_node, pairs] : {std::pair(true, false), {false, true}, {true, true}}) {
    for (int places = 0; places < 16; ++places) {
      SimulatedCluster cluster(4, each_node, pairs, places);
      const auto slow = cluster.present[places / 4];
      const auto hung = cluster.present[places % 4];
      cluster.slow[slow] = 2;
      cluster.failing[hung] = "hang";
      cluster.sweep();
      EXPECT_EQ(cluster.outcome(), "fail " + format_host_list({slow, hung})) << each_node << pairs << places;
    }
  }
}

TEST(Sweep, TellsABadLinkFromItsNodes) {
  SimulatedCluster cluster(64, false, true);
  cluster.slow["n3+n4"] = 1.5;
  cluster.failing["n9+n10"] = "hang";
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "");
  EXPECT_THAT(cluster.remarks(), Contains("Bad links: n3+n4, n9+n10."));
  const auto cells = judge_run(cluster.run).cells;
  EXPECT_EQ(std::ranges::find(cells, "two@n3+n4", &CellRecord::id)->results[0].findings.at(0).cause, "slow-link");
}

TEST(Sweep, GivesEveryCauseWithWhichANodeFailedItsPartners) {
  SimulatedCluster cluster(8, false, true);
  cluster.failing = {{"n1", "crash"}, {"n1+n2", "hang"}};
  cluster.sweep();
  EXPECT_THAT(judge_run(cluster.run).assessment.node_verdicts.at(0).reason, HasSubstr("(crash, hang) with"));
}

TEST(Sweep, APairThatCannotBeToldApartIsUntested) {
  SimulatedCluster cluster(2, false, true);
  cluster.failing["n2"] = "crash";
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "untested n[1-2]");
}

TEST(Sweep, OneLaunchThatDidNotStartNamesNoNode) {
  SimulatedCluster cluster(8, true, false);
  cluster.failing = {{"n2", "launch-failed"}, {"n5", "launch-failed"}};
  cluster.sweep(1);
  cluster.failing.erase("n2");
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "fail n5; untested n2");
}

TEST(Sweep, ANodeThatMissesALimitFailsAndItsPartnersDoNot) {
  SimulatedCluster cluster(8, false, true);
  cluster.run.header.limits = {
      {.kind = LimitKind::min_driver, .wanted = {"570"}},
      {.kind = LimitKind::max_latency, .bound = 25, .suite = "mpi", .figures = {"latency"}, .sizes = {8}}};
  for (auto& node : cluster.run.header.nodes) node.worker.software["driver"] = node.name == "n3" ? "550.1" : "570.1";
  cluster.slow["n6"] = 1.4;
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "fail n[3,6]");
}

TEST(Sweep, APairThatIsSlowerThanItsBaselineIsTracedToItsNodeOrItsLink) {
  const auto steady_cluster = [](unsigned seed) {
    SimulatedCluster cluster(16, false, true, seed);
    cluster.noise = 0.002;
    return cluster;
  };
  History history;
  for (unsigned night = 0; night < 8; ++night) {
    auto cluster = steady_cluster(night);
    cluster.sweep();
    history.add(night_of(cluster.run), "");
  }
  // Too little to stand out among twins. On the second night, the pairs that trace them have a slow past of their own.
  for (unsigned night = 8; night < 10; ++night) {
    auto cluster = steady_cluster(night);
    cluster.slow = {{"n5", 1.06}, {"n11+n12", 1.06}};
    cluster.run_all(&history);
    EXPECT_EQ(cluster.outcome(), "fail n5") << night;
    EXPECT_THAT(cluster.remarks(), Contains("Bad links: n11+n12.")) << night;
    history.add(night_of(cluster.run), "");
  }
  auto all_slower = steady_cluster(10);
  for (const auto& node : all_slower.present) all_slower.slow[node] = 1.06;
  all_slower.run_all(&history);
  EXPECT_EQ(all_slower.outcome(), "untested n[1-16]");
  EXPECT_EQ(all_slower.verdict(), Verdict::fail);
}

TEST(Sweep, RetriesDoNotStandInForTheRoundsThatANodeLacks) {
  SimulatedCluster cluster(8, true, false);
  cluster.noise = 0.001;
  cluster.run.header.rounds = 2;
  cluster.sweep(1);
  cluster.run.launches.push_back(cluster.launch({"one", {"n3"}, 2, true}));
  cluster.run.launches.push_back(cluster.launch({"one", {"n4"}, 2, false}));
  EXPECT_EQ(cluster.outcome(), "untested n[1-3,5-8]");
}

TEST(Sweep, TwoNodesAreComparedAndEverySweepSaysWhatItCouldShow) {
  SimulatedCluster two(2, true, true);
  two.slow["n2"] = 1.5;
  two.sweep();
  EXPECT_THAT(two.outcome(), HasSubstr("fail n2"));
  EXPECT_THAT(two.remarks(), Contains("Among n[1-2], the least slowdown that would show is 25%."));
  SimulatedCluster many(16, true, false);
  many.noise = 0.01;
  many.sweep();
  EXPECT_THAT(many.remarks(), ElementsAre("Among n[1-16], the least slowdown that would show is 10%."));
  SimulatedCluster one(1, true, false);
  one.sweep();
  EXPECT_EQ(one.verdict(), Verdict::pass);
  EXPECT_THAT(one.remarks(), Contains("Too few nodes of one type to compare the speed of n1."));
}

TEST(Sweep, ANodeWithoutATwinIsUntestedUnlessALimitReachesIt) {
  SimulatedCluster cluster(5, true, false);
  cluster.run.header.nodes[4].cpus = 4;
  cluster.slow["n5"] = 10;
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "untested n5");
  EXPECT_THAT(judge_run(cluster.run).assessment.node_verdicts[4].reason,
              HasSubstr("it has 4 CPUs where n1 has 8 CPUs"));
  cluster.run.header.limits = {
      {.kind = LimitKind::max_latency, .bound = 300, .suite = "mpi", .figures = {"latency"}, .sizes = {8}}};
  EXPECT_EQ(cluster.verdict(), Verdict::pass);
}

TEST(Sweep, ANodeThatSlowsDownLateOrNowAndThenIsNamed) {
  const std::vector<std::function<bool(int)>> patterns{[](int round) { return round >= 8; },
                                                       [](int round) { return round >= 12; },
                                                       [](int round) { return round % 3 == 0; }};
  for (const bool pairs : {false, true}) {
    for (const auto& [number, pattern] : std::views::enumerate(patterns)) {
      SimulatedCluster cluster(8, !pairs, pairs);
      cluster.noise = 0.01;
      cluster.run.header.rounds = 12;
      cluster.slow["n7"] = 3;
      cluster.is_slow_in = pattern;
      cluster.run_all();
      EXPECT_EQ(cluster.outcome(), "fail n7") << pairs << number;
    }
  }
}

TEST(Sweep, ABurnInFailsAMachineThatSlowsDownAsAWhole) {
  for (const bool pairs : {false, true}) {
    SimulatedCluster cluster(4, !pairs, pairs);
    cluster.noise = 0.01;
    cluster.run.header.rounds = 10;
    for (const auto& node : cluster.present) cluster.slow[node] = 1.5;
    cluster.is_slow_in = [](int round) { return round > 6; };
    cluster.run_all();
    const auto judged = judge_run(cluster.run);
    EXPECT_EQ(judged.verdict, Verdict::fail);
    EXPECT_TRUE(has_cause(pairs ? judged.findings : judged.cells[0].results[0].findings, "slowed-over-time"));
  }
}

TEST(Sweep, ComparesOnlyNodesOfOneType) {
  SimulatedCluster cluster(24, true, true);
  for (int i = 0; i < 24; i += 3) {
    cluster.run.header.nodes[i].cpus = 4;
    cluster.slow[cluster.present[i]] = i == 3 ? 4 : 2;
  }
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "fail n4");
}

TEST(Sweep, AMachineThatSlowsDownAsAWholeConfirmsNoSuspect) {
  SimulatedCluster cluster(64, true, false);
  cluster.slow["n7"] = 1.4;
  cluster.sweep(1);
  cluster.slow.clear();
  cluster.later_factor = 1.4;
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "");
}

TEST(Sweep, ASlowNodeThatIsSharedIsUntested) {
  SimulatedCluster cluster(16, true, true);
  cluster.run.header.nodes[4].shared = true;
  cluster.slow["n5"] = 2;
  cluster.sweep();
  const auto judged = judge_run(cluster.run);
  EXPECT_EQ(judged.verdict, Verdict::incomplete);
  EXPECT_EQ(cluster.outcome(), "untested n5");
  EXPECT_TRUE(has_cause(judged.cells[4].results[0].findings, "slow-node"));
}

TEST(Sweep, ARunThatIsKilledBetweenRoundsIsNoPassAndCanGoOn) {
  for (int killed_after = 0; killed_after < 3; ++killed_after) {
    SimulatedCluster cluster(64, true, true);
    cluster.slow["n7"] = 1.5;
    cluster.sweep(killed_after);
    EXPECT_EQ(cluster.verdict(), Verdict::incomplete);
    cluster.sweep();
    EXPECT_EQ(cluster.outcome(), "fail n7");
  }
}

TEST(Sweep, EachRepeatMeetsNewPartnersAndTheReportGivesTheShare) {
  SimulatedCluster cluster(16, false, true);
  cluster.noise = 0.001;
  cluster.run.header.rounds = 3;
  cluster.sweep();
  EXPECT_THAT(judge_run(cluster.run).assessment.sections.at(0).paragraphs,
              Contains(HasSubstr("24 of 120 pairs were tried (20.0%), in 3 rounds")));
}

TEST(Sweep, AListedNodeThatNoCellReachedPreventsAPass) {
  SimulatedCluster cluster(2, false, false);
  cluster.run.header.sweep.listed = {"n1", "n2", "n3"};
  cluster.run.launches = {cluster.launch({"one", {"n1"}})};
  cluster.run.header.planned = {cluster.run.launches[0].id};
  EXPECT_EQ(cluster.outcome(), "untested n[2-3]");
  EXPECT_EQ(cluster.verdict(), Verdict::incomplete);
}

TEST(HostList, IsWrittenAsSlurmReadsIt) {
  EXPECT_EQ(format_host_list({"n9", "n3", "n7", "n8", "n3"}), "n[3,7-9]");
  for (const auto* list : {"gpu[08-10,12],login", "n,n[9-10,011]", "r1n[1-2],r2n1", "x12345678901234"})
    EXPECT_EQ(format_host_list(expand_host_list(list)), list);
}

TEST(NodeStates, OnlyNodesThatCanTakeAJobAreAskedFor) {
  const char* table =
      "a gpu* idle none\nb gpu* allocated none\nc gpu* idle* none\nd gpu* draining bad fan\ne gpu* maint none\n"
      "f cpu idle~ none\n";
  EXPECT_EQ(keys_of(unavailable_in(table, {"a", "b", "c", "d", "e", "f", "g"}, false)), (Strings{"c", "d", "e", "g"}));
  EXPECT_THAT(unavailable_in(table, {"e"}, true), IsEmpty());
  EXPECT_EQ(nodes_in_partition(table, "cpu"), Strings{"f"});
}

}  // namespace
}  // namespace launchmatrix
