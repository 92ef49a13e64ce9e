#include <gmock/gmock.h>

#include "tests/unit/described_site.hpp"

namespace launchmatrix {
namespace {

using testing::Contains;
using testing::Pair;

TEST(Planner, SharesTheCoresOfTheSmallestNodeAmongTheTasks) {
  const DescribedSite job("matrix: {launcher: [srun, mpirun], nodes: 2, tasks_per_node: 2}", {16, 8});
  const auto srun = job.planner.plan(job.cells.at(0)).steps.at(0);
  // srun counts hardware threads, and mpirun cores.
  EXPECT_EQ(join(srun.command.line, " "), "srun -N2 -n4 --ntasks-per-node=2 -c8 --gres=gpu:4");
  EXPECT_THAT(srun.launch.variables, Contains(Pair("OMP_NUM_THREADS", "4")));
  EXPECT_EQ(srun.launch.hosts, (Strings{"n1", "n2"}));
  EXPECT_EQ(job.planner.plan(job.cells.at(1)).steps.at(0).launch.cpus_per_task, 4);
}

TEST(Planner, ChoosesTheFirstAvailableNodesThatAreLargeEnough) {
  const DescribedSite job("matrix: {nodes: 2, tasks_per_node: 4, cpus_per_task: 4}", {8, 4, 8, 8});
  const auto& cell = job.cells.at(0);
  EXPECT_EQ(job.planner.choose_nodes(cell, [](std::size_t) { return true; }), (NodeIndices{0, 2}));
  EXPECT_EQ(job.planner.choose_nodes(cell, [](std::size_t node) { return node != 0; }), (NodeIndices{2, 3}));
  EXPECT_EQ(job.planner.plan_if_it_fits(cell, {0, 1}).skip, "it needs 16 CPUs on a node, and the job holds 8");
}

TEST(Planner, TellsACellThatIsTooLargeFromOneThatCannotExist) {
  const std::vector<std::tuple<std::string, bool, std::string>> cases{
      {"nodes: 3", true, "it needs 3 nodes, and this run has 2"},
      {"tasks_per_node: 3, gpus_per_task: 2", true, "it needs 6 GPUs on a node, and the job holds 4"},
      {"launcher: mpirun, gpu_bind: closest", false, "gpu_bind is an srun flag, which mpirun lacks"},
      {"memory: host, mps: on", false, "mps: on means nothing in host memory"},
      {"gpu_bind: shared", false, "gpu_bind: shared needs Slurm 23.11.4"}};
  for (const auto& [axes, too_large, reason] : cases) {
    const DescribedSite job("matrix: {" + axes + "}", {8, 8});
    const auto planned = job.planner.plan(job.cells.at(0));
    EXPECT_THAT(planned.skip, testing::StartsWith(reason));
    EXPECT_EQ(planned.too_large, too_large) << axes;
  }
}

TEST(Planner, GivesEachOfSeveralJobsAStepAndItsShareOfTheCores) {
  const DescribedSite job("jobs: {two: [{tasks_per_node: 1}, {tasks_per_node: 3}]}\nmatrix: {jobs: two}", {8});
  const auto steps = job.planner.plan(job.cells.at(0)).steps;
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(std::pair(steps[0].launch.tasks, steps[1].launch.tasks), std::pair(1, 3));
  for (const auto& step : steps) {
    EXPECT_EQ(step.launch.sharing, Launch::Sharing::beside_jobs);
    EXPECT_THAT(step.launch.variables, Contains(Pair("OMP_NUM_THREADS", "2")));
  }
}

}  // namespace
}  // namespace launchmatrix
