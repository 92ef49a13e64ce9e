#include "harness/run/launch_queue.hpp"

#include <gmock/gmock.h>

#include <latch>

#include "tests/unit/described_site.hpp"
#include "tests/unit/scratch_folder.hpp"

namespace launchmatrix {
namespace {

/// A queue whose launches start no process. Each gives the findings that `outcome` has for its hosts.
struct QueueOnDescribedSite : DescribedSite {
  QueueOnDescribedSite(const std::string& axes, std::size_t nodes)
      : DescribedSite("suites: placement\nmatrix: {" + axes + "}", std::vector(nodes, 8)) {}

  /// By default, each cell once.
  Stop run_launches(std::list<QueuedLaunch> queue = {}, const std::set<std::size_t>& avoided = {}) {
    if (queue.empty()) {
      for (std::size_t i = 0; i < cells.size(); ++i) queue.push_back({.cell = i, .id = cells[i].id});
    }
    const auto launch = [this](const auto&, const auto&, const std::vector<Step>& steps, const auto&) {
      const auto findings = outcome(steps.front().launch.hosts);
      return CellRecord{
          .results = {
              {.suite = "placement", .status = findings.empty() ? Status::pass : Status::fail, .findings = findings}}};
    };
    const LaunchContext context{site, scratch.path};
    return run_queue({context, matrix, planner, cells, folder, run, finish_by, launch}, std::move(queue), avoided);
  }

  Strings nodes_of_launches() const {
    Strings nodes;
    for (const auto& launch : run.launches) nodes.push_back(join(launch.nodes, "+"));
    return nodes;
  }

  ScratchFolder scratch;
  RunFolder folder = RunFolder::create(scratch.path);
  Run run;
  Clock::time_point finish_by = Clock::time_point::max();
  std::function<Findings(const Strings& hosts)> outcome = [](const Strings&) { return Findings(); };
};

TEST(LaunchQueue, RunsCellsAtTheSameTimeOnDifferentNodesAndStoresEach) {
  QueueOnDescribedSite queue("tasks_per_node: [1, 2, 4]", 3);
  std::latch all_started(3);
  queue.outcome = [&](const Strings&) {
    all_started.count_down();
    for (const auto deadline = seconds_from_now(20); !all_started.try_wait();) {
      if (Clock::now() > deadline) return Findings{make_finding("hang", "The others did not start.")};
      std::this_thread::yield();
    }
    return Findings();
  };
  EXPECT_FALSE(queue.run_launches());
  EXPECT_TRUE(std::ranges::all_of(queue.run.launches, passed_everything));
  EXPECT_THAT(queue.nodes_of_launches(), testing::UnorderedElementsAre("n1", "n2", "n3"));
  EXPECT_EQ(std::ranges::count(read_file(queue.folder.cells_file()), '\n'), 3);
}

TEST(LaunchQueue, RunsTheLaunchersOfOneCellOnTheSameNodesAndAvoidsBadOnes) {
  QueueOnDescribedSite queue("launcher: [srun, mpirun]", 3);
  EXPECT_FALSE(queue.run_launches({}, {0}));
  EXPECT_EQ(queue.nodes_of_launches(), (Strings{"n2", "n2"}));
}

TEST(LaunchQueue, GivesUpANodeWithARankThatCannotBeKilled) {
  QueueOnDescribedSite queue("nodes: 2, tasks_per_node: [1, 2]", 2);
  queue.outcome = [](const Strings&) { return Findings{make_finding("unkillable-rank", "")}; };
  const auto stop = queue.run_launches();
  EXPECT_TRUE(stop && !is_out_of_time(stop));
  EXPECT_EQ(queue.nodes_of_launches(), Strings{"n1+n2"});
}

TEST(LaunchQueue, LeavesOutASweepsOtherLaunchesOnANodeThatHung) {
  QueueOnDescribedSite queue("tasks_per_node: [1, 2]", 2);
  queue.outcome = [](const Strings& hosts) {
    return hosts[0] == "n1" ? Findings{make_finding("hang", "")} : Findings();
  };
  std::list<QueuedLaunch> launches;
  for (const std::size_t cell : {0, 1}) {
    for (const std::size_t node : {0, 1})
      launches.push_back({.cell = cell, .id = queue.cells[cell].id + "@n" + std::to_string(node + 1), .nodes = {node}});
  }
  EXPECT_FALSE(queue.run_launches(launches));
  EXPECT_THAT(queue.nodes_of_launches(), testing::UnorderedElementsAre("n1", "n2", "n2"));
}

TEST(LaunchQueue, StartsNothingOnceTheTimeIsUp) {
  QueueOnDescribedSite queue("nodes: 1", 1);
  queue.finish_by = Clock::now();
  EXPECT_TRUE(is_out_of_time(queue.run_launches()));
  EXPECT_TRUE(queue.run.launches.empty());
}

}  // namespace
}  // namespace launchmatrix
