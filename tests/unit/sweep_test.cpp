// The machine is simulated. Its launches are chosen by the product's planner, and judged by its verdict.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <set>

#include "harness/sweep/node_states.hpp"
#include "launchers/host_list.hpp"
#include "results/nightly/compare_nights.hpp"
#include "results/sweep/host_ranges.hpp"
#include "results/sweep/next_round.hpp"
#include "results/verdict.hpp"

namespace launchmatrix {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

struct SimulatedCluster {
  SimulatedCluster(int count, bool each_node, bool pairs, unsigned seed = 1) : random(seed) {
    run.header.sweep = {.each_node = each_node, .pairs = pairs};
    if (each_node) run.header.sweep.node_cells = {"one"};
    if (pairs) run.header.sweep.pair_cells = {"two"};
    for (int i = 1; i <= count; ++i) {
      present.push_back(fmt::format("n{}", i));
      run.header.nodes.push_back({.name = present.back(), .cpus = 8});
    }
  }

  CellRecord launch(const Trial& trial) {
    SuiteResult result{.suite = "mpi", .status = Status::pass};
    double factor = trial.round > 1 ? later_factor : 1;
    auto parts = trial.nodes;
    if (parts.size() == 2) parts.push_back(join(trial.nodes, "+"));
    for (const auto& part : parts) {
      if (slow.contains(part)) factor = std::max(factor, slow.at(part));
      if (failing.contains(part))
        result = {.suite = "mpi", .status = Status::fail, .findings = {make_finding(failing.at(part), "planted")}};
    }
    if (std::bernoulli_distribution(spike_share)(random)) factor *= 1.4;
    if (has(lucky_rounds[trial.nodes.front()], trial.round)) factor /= 5;
    for (const std::size_t bytes : {1U << 3U, 1U << 16U, 1U << 24U}) {
      const double time_us = (20 + static_cast<double>(bytes) / 1e4) * factor;
      result.points.push_back({"latency", bytes, time_us * std::exp(std::normal_distribution(0.0, noise)(random))});
    }
    return {.id = swept_id(trial.cell, trial.nodes),
            .round = trial.round,
            .retry = trial.retry,
            .nodes = trial.nodes,
            .axes = {{"nodes", std::to_string(trial.nodes.size())}},
            .logs = {"log"},
            .ranks = std::vector<Rank>(has_cause(result.findings, "launch-failed") ? 0 : 1),
            .results = {result}};
  }

  /// Gives the number of rounds.
  int sweep(int killed_after = 1000) {
    SweepPlanner planner(present);
    for (int rounds = 0; rounds < killed_after; ++rounds) {
      const auto trials = planner.next_round(run);
      run.header.sweep.finished = trials.empty();
      if (trials.empty()) return rounds;
      for (const auto& trial : trials) run.launches.push_back(launch(trial));
    }
    return killed_after;
  }

  /// As a run with a baseline does.
  void sweep_against(const History& history) {
    run.header.nightly.baseline = "history";
    for (int pass = 0; pass < 2; ++pass) {
      sweep();
      settle_night(history, std::nullopt, run, [&](const Strings& ids) {
        for (const auto& id : ids) {
          const CellRecord& last = *launches_by_id(run).at(id).back();
          run.launches.push_back(launch({std::string(without_nodes(id)), last.nodes, last.round + 1, true}));
        }
      });
    }
  }

  /// "fail n[1,3]; untested n2", or nothing if all passed.
  std::string outcome() const {
    std::map<std::string, Strings> nodes;
    for (const auto& verdict : node_verdicts(run, judge_run(run).cells)) nodes[verdict.status].push_back(verdict.node);
    nodes.erase("pass");
    Strings parts;
    for (const auto& [status, names] : nodes) parts.push_back(status + " " + format_host_list(names));
    return join(parts, "; ");
  }

  Strings remarks() const { return judge_run(run).assessment.remarks; }
  Verdict verdict() const { return judge_run(run).verdict; }

  Run run;
  Strings present;
  std::mt19937 random;
  double noise = 0.03;
  double spike_share = 0;
  double later_factor = 1;
  std::map<std::string, std::vector<int>> lucky_rounds;  ///< by node; it is five times as fast in them
  std::map<std::string, double> slow;                    ///< by node or "n1+n2"
  std::map<std::string, std::string> failing;            ///< the same, with the cause
};

unsigned seed_count() { return parse_int(lookup(current_environment(), "SWEEP_SEEDS").value_or("")).value_or(3); }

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

TEST(Sweep, NamesFiveBadNodesAmong1024AndNoOtherInFourRounds) {
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    for (const bool pairs : {true, false}) {
      SimulatedCluster cluster(1024, !pairs, pairs, seed);
      const auto first = 2 * (cluster.random() % 512) + 1;
      cluster.slow = {{fmt::format("n{}", first), 1.25}, {fmt::format("n{}", first + 1), 1.25}};
      while (cluster.slow.size() < 5) cluster.slow.emplace(fmt::format("n{}", cluster.random() % 1024 + 1), 1.25);
      EXPECT_LE(cluster.sweep(), 4) << seed;
      EXPECT_EQ(cluster.outcome(), "fail " + format_host_list(keys_of(cluster.slow))) << seed;
      if (pairs) {
        EXPECT_THAT(cluster.run.header.planned, Contains(fmt::format("two@n{}+n{}", first, first + 1)));
      }
    }
  }
}

TEST(Sweep, PassingSlowLaunchesNameNobody) {
  for (unsigned seed = 0; seed < seed_count(); ++seed) {
    for (const int count : {2, 3, 4, 5, 16, 128}) {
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
  SimulatedCluster cluster(256, false, true);
  cluster.slow["n3+n4"] = 1.5;
  cluster.failing["n9+n10"] = "hang";
  EXPECT_LE(cluster.sweep(), 4);
  EXPECT_EQ(cluster.outcome(), "");
  EXPECT_THAT(cluster.remarks(), Contains("Bad links: n3+n4, n9+n10."));
  const auto cells = judge_run(cluster.run).cells;
  EXPECT_EQ(std::ranges::find(cells, "two@n3+n4", &CellRecord::id)->results[0].findings.at(0).cause, "slow-link");
}

TEST(Sweep, GivesEveryCauseWithWhichANodeFailedItsPartners) {
  SimulatedCluster cluster(8, false, true);
  cluster.failing = {{"n1", "crash"}, {"n1+n2", "hang"}};
  cluster.sweep();
  EXPECT_THAT(node_verdicts(cluster.run, judge_run(cluster.run).cells).at(0).reason, HasSubstr("(crash, hang) with"));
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
      {.kind = "min_driver", .wanted = {"570"}},
      {.kind = "max_latency", .bound = 25, .suite = "mpi", .figures = {"latency"}, .sizes = {8}}};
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
    history.add(night_of(cluster.run), "", "");
  }
  // Too little to stand out among twins. On the second night, the pairs that trace them have a slow past of their own.
  for (unsigned night = 8; night < 10; ++night) {
    auto cluster = steady_cluster(night);
    cluster.slow = {{"n5", 1.06}, {"n11+n12", 1.06}};
    cluster.sweep_against(history);
    EXPECT_EQ(cluster.outcome(), "fail n5") << night;
    EXPECT_THAT(cluster.remarks(), Contains("Bad links: n11+n12.")) << night;
    history.add(night_of(cluster.run), "", "");
  }
  auto all_slower = steady_cluster(10);
  for (const auto& node : all_slower.present) all_slower.slow[node] = 1.06;
  all_slower.sweep_against(history);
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

TEST(Sweep, SaysSoWhenThereIsTooLittleToCompare) {
  SimulatedCluster cluster(2, true, false);
  cluster.slow["n2"] = 1.4;
  cluster.sweep();
  EXPECT_EQ(cluster.outcome(), "");
  EXPECT_THAT(cluster.remarks(), Contains("Too few nodes of one type to compare the speed of n[1-2]."));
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

TEST(Sweep, OnASharedNodeASlowdownOnlyWarns) {
  SimulatedCluster cluster(16, true, true);
  cluster.run.header.nodes[4].shared = true;
  cluster.slow["n5"] = 2;
  cluster.sweep();
  const auto judged = judge_run(cluster.run);
  EXPECT_EQ(judged.verdict, Verdict::pass) << cluster.outcome();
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
  EXPECT_EQ(keys_of(unavailable_nodes(table, {"a", "b", "c", "d", "e", "f", "g"}, false)),
            (Strings{"c", "d", "e", "g"}));
  EXPECT_THAT(unavailable_nodes(table, {"e"}, true), IsEmpty());
  EXPECT_EQ(nodes_in_partition(table, "cpu"), Strings{"f"});
}

}  // namespace
}  // namespace launchmatrix
