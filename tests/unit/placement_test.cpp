#include "harness/judge/placement/placement.hpp"

#include "tests/unit/ranks.hpp"

namespace launchmatrix {
namespace {

class Placement : public testing::Test {
 protected:
  Strings verdict() const { return causes_in(judge_placement(launch, {test_node("n1"), test_node("n2")}, ranks)); }
  void bind(const char* first, const char* second) {
    ranks[0].cpus = first;
    ranks[1].cpus = second;
  }

  Launch launch = srun_of(2);
  RankRecords ranks = ranks_seeing({{0, 1, 2, 3}, {0, 1, 2, 3}});
};

TEST_F(Placement, PassesRanksThatGotWhatWasAsked) { EXPECT_EQ(verdict(), Strings{}); }

TEST_F(Placement, FailsWithNoRankAtAll) {
  ranks.clear();
  EXPECT_EQ(verdict(), Strings{"task-count-mismatch"});
}

TEST_F(Placement, FailsAThreePlusOneLayout) {
  launch = {.launcher = "srun", .nodes = 2, .tasks = 4, .tasks_per_node = 2};
  ranks = ranks_seeing({{0}, {1}, {2}, {0}});
  ranks[3].host = "n2";
  EXPECT_EQ(verdict(), Strings{"task-count-mismatch"});
}

TEST_F(Placement, FailsRanksOnANodeThatIsNotTheCells) {
  launch.hosts = {"n1"};
  ranks[0].host = ranks[1].host = "n9";
  EXPECT_EQ(verdict(), Strings{"task-count-mismatch"});
}

TEST_F(Placement, FailsSingletons) {
  ranks[0].world_size = ranks[1].world_size = 1;
  EXPECT_EQ(verdict(), Strings{"pmi-mismatch"});
}

TEST_F(Placement, FailsWhenTwoRanksShareAGpuWhileAnotherIsIdle) {
  ranks = ranks_seeing({{0}, {0}});
  EXPECT_EQ(verdict(), Strings{"ranks-share-one-gpu"});
}

TEST_F(Placement, AllowsSharingThatWasAskedFor) {
  ranks = ranks_seeing({{0}, {0}});
  launch.mask = "0";
  EXPECT_EQ(verdict(), Strings{});
  launch = srun_of(2);
  launch.gpu_bind = "map_gpu:0*2";
  EXPECT_EQ(verdict(), Strings{});
  launch = srun_of(5);
  ranks = ranks_seeing({5, {0, 1, 2, 3}});
  EXPECT_EQ(verdict(), Strings{});
}

TEST_F(Placement, FailsAMapThatWasNotFollowed) {
  launch.gpus_per_node = 4;
  launch.gpu_bind = "map_gpu:3,2";
  ranks = ranks_seeing({{3}, {2}});
  EXPECT_EQ(verdict(), Strings{});
  ranks = ranks_seeing({{0}, {1}});
  EXPECT_EQ(verdict(), Strings{"gpu-bind-unsatisfied"});
}

TEST_F(Placement, DoesNotHoldAMapAgainstGpusThatSlurmMayNumberOtherwise) {
  launch.gpus_per_node = 4;
  launch.gpu_bind = "map_gpu:3,2";
  auto node = test_node("n1");
  node.given_devices = "2,3,12,13";
  EXPECT_EQ(causes_in(judge_placement(launch, {node}, ranks_seeing({{1}, {0}}))), Strings{});
}

TEST_F(Placement, TakesAMapThatWasFollowedInTheOrderOfTheDeviceFiles) {
  launch.gpus_per_node = 4;
  launch.gpu_bind = "map_gpu:3,2";
  ranks = ranks_seeing({{0}, {1}});
  ranks[0].denied_devices = {"nvidia0", "nvidia1", "nvidia2"};
  ranks[1].denied_devices = {"nvidia0", "nvidia1", "nvidia3"};
  EXPECT_EQ(verdict(), Strings{});
  std::swap(ranks[0].denied_devices, ranks[1].denied_devices);
  EXPECT_EQ(verdict(), Strings{"gpu-bind-unsatisfied"});
}

TEST_F(Placement, FailsPerTaskGpusThatWereNotBound) {
  launch.gpus_per_task = 1;
  EXPECT_EQ(verdict(), Strings{"gpu-bind-unsatisfied"});
  launch.gpu_bind = "none";
  EXPECT_EQ(verdict(), Strings{});
}

TEST_F(Placement, FailsAMaskThatSomethingInsideTheRankReplaced) {
  ranks[1].masked = {test_gpu(1).uuid};
  EXPECT_EQ(verdict(), Strings{"mask-overridden"});
}

TEST_F(Placement, FailsAVariableThatDidNotArrive) {
  launch.variables = ranks[0].variables = {{"NCCL_ALGO", "Ring"}};
  EXPECT_EQ(verdict(), Strings{"env-not-forwarded"});
}

TEST_F(Placement, NeedsProofOfMpsInEveryRank) {
  launch.mps = Mps::on;
  ranks[0].mps = true;
  ranks[1].mps = std::nullopt;
  EXPECT_EQ(verdict(), Strings{"mps-not-active"});
  launch.mps = Mps::off;
  EXPECT_EQ(verdict(), Strings{"mps-not-active"});
}

TEST_F(Placement, APoorDefaultBindingWarnsAndAnUnmetOneFails) {
  launch.cpus_per_task = 4;
  bind("0", "1");
  EXPECT_EQ(verdict(), Strings{"cpu-binding-one-core?"});
  launch.cpu_bind = "cores";
  EXPECT_EQ(verdict(), Strings{"cpu-binding-one-core"});
  bind("0-3", "2-5");
  EXPECT_EQ(verdict(), Strings{"cpu-overlap"});
  bind("0-3", "0-3");
  EXPECT_EQ(verdict(), Strings{"cpu-bind-unsatisfied"});
  launch.cpu_bind = "none";
  bind("0-3", "1-4");
  EXPECT_EQ(verdict(), Strings{"cpu-bind-unsatisfied"});
  launch.cpu_bind = "sockets";
  bind("0-7", "0-7");
  EXPECT_EQ(verdict(), Strings{"cpu-bind-unsatisfied"});
}

TEST_F(Placement, FailsAListOfCpusThatWasNotFollowed) {
  launch.cpu_bind = "mask_cpu:0xc,0x3";
  EXPECT_EQ(verdict(), Strings{"cpu-bind-unsatisfied"});
  bind("2-3", "0-1");
  EXPECT_EQ(verdict(), Strings{});
  launch.cpu_bind = "map_cpu:2,0";
  EXPECT_EQ(verdict(), Strings{"cpu-bind-unsatisfied"});
}

TEST_F(Placement, AFarGpuWarnsUnlessTheNearestWasAskedFor) {
  bind("0-3", "4-7");
  EXPECT_EQ(verdict(), Strings{"gpu-far-from-cpu?"});
  launch.mask = "nearest";
  EXPECT_EQ(verdict(), Strings{"gpu-far-from-cpu"});
}

}  // namespace
}  // namespace launchmatrix
