#include "harness/judge/judge.hpp"

#include <csignal>

#include "harness/judge/blame.hpp"
#include "tests/unit/ranks.hpp"

namespace launchmatrix {
namespace {

class Judge : public testing::Test {
 protected:
  Judge() {
    const Shape shape{.max_ranks_on_a_node = 2};
    for (const auto& suite : workload.suites) {
      for (auto& rank : outcome.ranks) rank.suites[suite] = {.checks = planned_checks(suite, shape), .finished = true};
      for (const auto& series : planned_series(suite, shape, workload))
        outcome.ranks[0].suites[suite].points.push_back({series.name, 8, 1.5});
    }
  }

  Strings verdicts() const {
    Strings words;
    for (const auto& result : judge_suites(srun_of(2), {test_node("n1")}, workload, outcome)) {
      words.push_back(result.status == Status::pass ? "pass" : result.findings.front().cause);
    }
    return words;
  }

  /// Rank 1 dies there, and the launcher ends rank 0.
  void die_in(const std::string& suite, Phase phase, int signal) {
    outcome.status = 128 + signal;
    for (auto& rank : outcome.ranks) {
      rank.suite = suite;
      rank.worker_phase = phase;
      rank.activity = phase == Phase::check ? "check messages" : "check host-control";
      rank.worker_done = rank.suites[suite].finished = false;
    }
    outcome.ranks[0].stopped = true;
    outcome.ranks[1].signal = signal;
  }

  Workload workload{.suites = {"mpi", "nccl"}, .sizes = {8}};
  Outcome outcome{.ranks = ranks_seeing({{0}, {1}})};
};

TEST_F(Judge, PassesCompleteRecords) { EXPECT_EQ(verdicts(), (Strings{"pass", "pass"})); }

TEST_F(Judge, NeedsEveryCheckInEveryRank) {
  outcome.ranks[1].suites["nccl"].checks.pop_back();
  EXPECT_EQ(verdicts(), (Strings{"pass", "incomplete-results"}));
}

TEST_F(Judge, NeedsARealFigureForEverySize) {
  outcome.ranks[0].suites["mpi"].points[1].time_us = 0;
  outcome.ranks[0].suites["nccl"].points[0].skipped = to_string(Skip::does_not_fit);
  EXPECT_EQ(verdicts(), (Strings{"incomplete-results", "gpu-oom"}));
}

TEST_F(Judge, FailsWhenOnlyTheLauncherComplains) {
  outcome.status = 1;
  EXPECT_EQ(verdicts(), (Strings{"crash", "crash"}));
}

TEST_F(Judge, TellsAnMpiThatIsNotGpuAwareFromABrokenOne) {
  die_in("mpi", Phase::check, SIGSEGV);
  EXPECT_EQ(verdicts(), Strings{"mpi-not-gpu-aware"});
  die_in("mpi", Phase::host_control, SIGSEGV);
  EXPECT_EQ(verdicts(), Strings{"mpi-broken"});
}

TEST_F(Judge, LaunchesNothingMoreAfterARankThatCannotBeKilled) {
  die_in("mpi", Phase::check, 0);
  outcome.ranks[1].faults = {{"", "the rank did not end on SIGKILL", "unkillable-rank"}};
  EXPECT_EQ(verdicts(), (Strings{"unkillable-rank", "unkillable-rank"}));
}

TEST_F(Judge, NamesTheCauseInALibrarysText) {
  outcome.ranks[0].faults = {
      {"nccl", "ncclCommInitRank: invalid usage: Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 60"}};
  outcome.ranks[1].faults = {
      {"nccl", "ncclCommInitRank did not finish within 30.0 s", "hang"},
      {"mpi", "cudaLaunchKernel: no kernel image is available for execution on the device (CUDA error 209)"}};
  EXPECT_EQ(verdicts(), (Strings{"gpu-arch-mismatch", "ranks-share-one-gpu"}));
}

TEST_F(Judge, BlamesIsolationForNcclOnlyWhereTheRecordsShowIt) {
  outcome.ranks[0].faults = {
      {"nccl", "ncclAllReduce: unhandled cuda error: Cuda failure 101 'invalid device ordinal'"}};
  EXPECT_EQ(verdicts().back(), "peer-access-failed");
  outcome.ranks[0].denied_devices = {"nvidia1"};
  outcome.ranks[1].denied_devices = {"nvidia0"};
  EXPECT_EQ(verdicts().back(), "ipc-cgroup-isolation");
  outcome.ranks[0].faults = {{"nccl", "word 3 is wrong", "wrong-result"}};
  EXPECT_EQ(verdicts().back(), "wrong-result");
}

TEST(NodeVerdict, FailsANodeWithFewerGpusThanItsTwin) {
  Nodes nodes{test_node("n1"), test_node("n2")};
  nodes[1].worker.gpus.pop_back();
  nodes[1].given_devices.reset();
  nodes[1].gpu_count = 3;
  EXPECT_EQ(causes_in(judge_node(nodes[0], nodes, false)), Strings{});
  EXPECT_EQ(causes_in(judge_node(nodes[1], nodes, false)), Strings{"gpu-missing"});
  EXPECT_EQ(causes_in(judge_node(nodes[1], nodes, true)), Strings{}) << "Slurm granted just three";
}

}  // namespace
}  // namespace launchmatrix
