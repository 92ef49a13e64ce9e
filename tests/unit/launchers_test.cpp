#include <gmock/gmock.h>

#include "launchers/batch/slurm/slurm.hpp"
#include "launchers/launcher.hpp"
#include "launchers/variables.hpp"
#include "support/error.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
namespace {

class LauncherLine : public testing::Test {
 protected:
  std::string line_of(const Launcher& launcher) const {
    const auto result = launcher_command(launch, launcher, job);
    if (!result) return result.error();
    return join(result->line, " ") + " | " + join(result->extras, " ");
  }
  std::string template_line(const std::string& name) const {
    const auto& words = built_in_templates().at(name);
    return line_of({.program = words.command.front(), .words = words});
  }

  Launch launch{.launcher = "x",
                .hosts = {"a", "b"},
                .nodes = 2,
                .tasks = 4,
                .tasks_per_node = 2,
                .cpus_per_task = 3,
                .gpus_per_node = 4,
                .cpu_bind = "cores"};
  Allocation job{.kind = Allocation::Kind::slurm, .manages_gpus = true};
};

TEST_F(LauncherLine, SrunGetsTheWholeShapeInEveryVersion) {
  for (const auto version : {std::array{22, 5, 8}, {23, 2, 7}, {23, 11, 4}, {25, 11, 0}}) {
    EXPECT_EQ(
        line_of({.type = &srun_launcher, .program = "srun", .version = version, .auto_pmi = "pmix"}),
        "srun -N2 -n4 --ntasks-per-node=2 -c3 --gres=gpu:4 --cpu-bind=cores --mpi=pmix | --nodelist=a,b --export=ALL "
        "--kill-on-bad-exit=1 --immediate=10");
  }
}

TEST_F(LauncherLine, TaskSharingNeedsSlurm23_11_4) {
  launch.gpus_per_task = 1;
  launch.gpu_bind = "shared";
  EXPECT_THAT(line_of({.type = &srun_launcher, .version = {23, 11, 3}}), testing::HasSubstr("needs Slurm 23.11.4"));
  EXPECT_THAT(line_of({.type = &srun_launcher, .version = {23, 11, 4}}),
              testing::HasSubstr("--gpus-per-task=1 --gres-flags=allow-task-sharing"));
  EXPECT_THAT(line_of({.type = &hydra_launcher}), testing::HasSubstr("an srun flag"));
}

TEST_F(LauncherLine, EachLauncherSpellsTheSameLaunchItsOwnWay) {
  EXPECT_EQ(line_of({.type = &open_mpi_launcher, .program = "mpirun"}),
            "mpirun -n 4 --map-by ppr:2:node:PE=3 --bind-to core | -H a:6,b:6");
  EXPECT_EQ(line_of({.type = &hydra_launcher, .program = "mpiexec"}),
            "mpiexec -n 4 -ppn 2 -bind-to core:3 | -hosts a,b");
  EXPECT_EQ(template_line("aprun"), "aprun -n 4 -N 2 -d 3 -cc depth | ");
  EXPECT_EQ(template_line("pals"), "mpiexec -n 4 --ppn 2 --depth=3 --cpu-bind depth | --hosts a,b");
  EXPECT_EQ(template_line("flux"),
            "flux run -N 2 -n 4 -c 3 -o gpu-affinity=off -o cpu-affinity=per-task | --requires=host:a,b");
}

TEST_F(LauncherLine, TheDefaultBindingHasNoFlag) {
  launch.cpu_bind = "default";
  launch.variables = {{"OMP_NUM_THREADS", "3"}};
  EXPECT_EQ(line_of({.type = &open_mpi_launcher, .program = "mpirun"}), "mpirun -n 4 -x OMP_NUM_THREADS | -H a:2,b:2");
}

TEST(Pmi, AutoSuitsTheWorkersLibrary) {
  const Strings offered{"none", "pmi2", "pmix", "cray_shasta"};
  EXPECT_EQ(pmi_for("Open MPI v5.0.3", offered), "pmix");
  EXPECT_EQ(pmi_for("MPICH Version: 4.0.2", offered), "pmi2");
  EXPECT_EQ(pmi_for("MPI VERSION : CRAY MPICH version 8.1.28", offered), "cray_shasta");
  EXPECT_EQ(pmi_for("MPICH Version: 4.2.0 with PMIx", offered), "pmix");
  EXPECT_EQ(pmi_for("Another MPI", offered), "");
}

TEST(SlurmJob, IsReadInTheSpellingsOfOldAndNewVersions) {
  const Environment variables{{"SLURM_JOB_CPUS_PER_NODE", "16(x2),8"}, {"SLURM_STEP_ID", "4294967290"}};
  for (const std::string per_task : {"gres:gpu:2", "gres/gpu:a100:2", "cpu=4,gres/gpu=2"}) {
    const auto job = parse_slurm_job(
        variables,
        "JobState=RUNNING RunTime=00:10:00 TimeLimit=1-00:00:00\n ReqNodeList=(null)\n NodeList=g[09-11]\n"
        "  Nodes=g[09-10] CPU_IDs=0-15 GRES=gpu:a100:3(IDX:0,2-3),gpu:v100:1(IDX:4),nic:1\n"
        "  Nodes=g11 CPU_IDs=0-7 GRES=\n TresPerTask=" +
            per_task,
        "g09 64 2 16 gpu:4\ng10 64 2 16 gpu:4\ng11 32 2 16 (null)\n");
    EXPECT_EQ(job.gpus_per_task_cap, 2);
    EXPECT_EQ(job.seconds_left, 86400 - 600);
    EXPECT_FALSE(job.inside_step);
    EXPECT_THAT(job.nodes[1], testing::AllOf(testing::Field(&Node::name, "g10"), testing::Field(&Node::cores, 8),
                                             testing::Field(&Node::gpu_count, 4)));
    EXPECT_THAT(job.nodes[2], testing::AllOf(testing::Field(&Node::cores, 8), testing::Field(&Node::gpu_count, 0)));
  }
}

TEST(Variables, ThoseThatShapeAStepAreClearedInEveryVersion) {
  Environment inherited;
  const Strings shaping{"CUDA_VISIBLE_DEVICES", "SLURM_CPUS_PER_TASK", "SLURM_GPUS",
                        "SLURM_GPUS_PER_TASK",  "SLURM_GPU_BIND",      "SLURM_NTASKS",
                        "SLURM_TRES_BIND",      "SLURM_TRES_PER_TASK", "SRUN_CPUS_PER_TASK"};
  for (const auto& name : shaping) inherited[name] = "1";
  for (const char* kept : {"SLURM_JOB_ID", "SLURM_CONF", "OMPI_MCA_plm_slurm_args", "OMPI_MCA_pml", "UCX_TLS"})
    inherited[kept] = "1";
  EXPECT_EQ(shape_variables(inherited, {.kind = Allocation::Kind::slurm, .manages_gpus = true}), shaping);
}

TEST(Hosts, AreReadFromListsAndFromEveryKindOfFile) {
  EXPECT_EQ(expand_host_list("r[1-2]n[09-10],x"), (Strings{"r1n09", "r1n10", "r2n09", "r2n10", "x"}));
  EXPECT_THROW(expand_host_list("n[3-1]"), InputError);
  for (const char* file : {"a\na\nb\nb\n", "a slots=2  # first\n\nb slots=2", "a:2\nb:2", "a,b", "a 2 b 2"}) {
    EXPECT_EQ(hosts_in_file(file), (Strings{"a", "b"})) << file;
  }
  EXPECT_THROW(hosts_in_file("-oProxyCommand"), InputError);
}

TEST(JobSizing, TakesTheGpusOfTheNodesThatWereAskedFor) {
  const char* partitions =
      "cpu* (null) 1:00:00 (null)\ngpu gpu:v100:2 10:00 v100\ngpu gpu:a100:4(S:0-1) 10:00 a100,ib\n";
  EXPECT_THROW(sized_options({}, {}, partitions), InputError);
  EXPECT_EQ(sized_options({}, {"--partition=gpu", "--constraint=a100"}, partitions),
            (Strings{"--nodes=1", "--time=10", "--exclusive", "--gres=gpu:4"}));
  EXPECT_EQ(sized_options({.gpus_per_node = 0}, {"--time=5", "--nodes=3"}, partitions), Strings{"--exclusive"});
}

}  // namespace
}  // namespace launchmatrix
