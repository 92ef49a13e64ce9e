#include "harness/check/launch_line/launch_line.hpp"

#include <gmock/gmock.h>

#include "harness/check/launch_line/launch_traps.hpp"
#include "harness/check/variants.hpp"
#include "support/error.hpp"

namespace launchmatrix::launch_line_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using testing::ThrowsMessage;

LaunchLine line_of(std::string_view text, const Environment& environment = {}) {
  return read_launch_line(split_words(text), environment);
}

Launch asked(std::string_view text, const Environment& environment = {}) { return line_of(text, environment).asked; }

/// Nodes, tasks and tasks per node.
std::tuple<int, int, int> layout(std::string_view text, const Environment& environment = {}) {
  const auto launch = asked(text, environment);
  return {launch.nodes, launch.tasks, launch.tasks_per_node};
}

TEST(LaunchLine, AnOptionInThePlaceOfTheProgramIsRefused) {
  EXPECT_THAT([] { line_of("srun -n2 -- --exact ./a"); },
              ThrowsMessage<InputError>(HasSubstr("where the program belongs")));
}

TEST(LaunchLine, BindingsAreReadInAnyLetterCase) {
  EXPECT_EQ(asked("srun --gpu-bind=Verbose,None ./a").gpu_bind, "none");
  EXPECT_EQ(asked("mpirun --bind-to CORE ./a").cpu_bind, "cores");
}

Strings traps(std::string_view text, const Environment& environment = {}) {
  Strings causes;
  for (const auto& finding : launch_traps(line_of(text, environment), environment)) {
    EXPECT_NE(finding.severity, Severity::error);
    causes.push_back(finding.cause);
  }
  return causes;
}

Environment two_by_four_job(Environment more = {}) {
  more.insert(
      {{"SLURM_JOB_ID", "7"}, {"SLURM_JOB_NUM_NODES", "2"}, {"SLURM_NTASKS", "8"}, {"SLURM_NTASKS_PER_NODE", "4"}});
  return more;
}

TEST(LaunchLine, NeverLeavesTheProgramAmongTheOptions) {
  for (const std::string launcher : {"srun",
                                     "srun -n4",
                                     "srun -n 4",
                                     "srun --ntasks=4",
                                     "srun --ntasks 4",
                                     "srun -ul",
                                     "srun -uln 4",
                                     "srun -K",
                                     "srun -K1",
                                     "srun -k",
                                     "srun -I",
                                     "srun --exclusive",
                                     "srun --exclusive=user",
                                     "srun --overlap",
                                     "srun --pty",
                                     "srun --part gpu",
                                     "srun --unbuf",
                                     "srun --cpu_bind cores",
                                     "srun --site-option=1",
                                     "srun -J -n",
                                     "srun -W 5",
                                     "/opt/slurm/bin/srun --mpi pmix",
                                     "mpirun -np 2",
                                     "mpirun --np 2",
                                     "mpirun.openmpi --mca btl self,vader -x A --oversubscribe",
                                     "mpirun -d",
                                     "mpiexec -d 8 --cpu-bind depth",
                                     "mpiexec.hydra -genv A 1 -genv B=2 -l",
                                     "mpiexec -ppn=2 --env A=1",
                                     "aprun -n 8 -N1 -cc depth -ss",
                                     "flux run -N2 -n 4 -o gpu-affinity=per-task -x",
                                     "jsrun -n4 -a 1 -g1 --smpiargs=-gpu"}) {
    const auto line = line_of(launcher + " ./app -n 9 --prolog x");
    EXPECT_EQ(line.launcher, split_words(launcher));
    EXPECT_THAT(line.program, ElementsAre("./app", "-n", "9", "--prolog", "x")) << launcher;
  }
}

TEST(LaunchLine, NeedsNoProgram) { EXPECT_THAT(line_of("srun -n 2").program, IsEmpty()); }

TEST(LaunchLine, DropsTheDoubleDashSoThatOptionsCanBeAdded) {
  const auto line = line_of("srun -n2 -- ./app");
  EXPECT_THAT(line.launcher, ElementsAre("srun", "-n2"));
  EXPECT_THAT(line.program, ElementsAre("./app"));
}

TEST(LaunchLine, RefusesByNameWhatCouldRunTheUsersCommands) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"srun --novel ./app", "--novel"},
      {"srun -uY ./app", "-uY"},
      {"srun --gpu 1 ./app", "--gpu"},
      {"srun --multi-prog conf", "--multi-prog"},
      {"srun --task-pro=./x ./app", "--task-pro"},
      {"srun --epilog ./x ./app", "--epilog"},
      {"srun -n1 ./a : -n1 ./b", ":"},
      {"srun -n ./app", "./app"},
      {"srun -p", "-p"},
      {"mpirun --app file", "--app"},
      {"mpirun --ap=file", "--ap"},
      {"mpirun -s ./app", "-s"},
      {"mpirun --mca orte_fork_agent ./x ./app", "orte_fork_agent"},
      {"mpiexec -configfile file", "-configfile"},
      {"mpiexec --env A ./app", "--env A=VALUE"},
      {"flux run -o userrc=x.lua ./app", "userrc"},
      {"flux submit ./app", "flux submit"},
      {"./mpirun.sh -n 2", "mpirun.sh"},
      {"", "srun"}};
  for (const auto& refused : cases) {
    EXPECT_THAT([&] { line_of(refused.first); }, ThrowsMessage<InputError>(HasSubstr(refused.second))) << refused.first;
  }
}

TEST(LaunchLine, RefusesAPrologSetByVariable) {
  EXPECT_THAT([] { line_of("srun ./app", {{"SLURM_TASK_PROLOG", "./x"}}); },
              ThrowsMessage<InputError>(HasSubstr("SLURM_TASK_PROLOG")));
}

TEST(LaunchLine, KeepsOnlyPlainEnvAsAWrapper) {
  const auto line = line_of("srun env A=1 B=2 numactl -l ./app");
  EXPECT_THAT(line.wrappers, ElementsAre("env", "A=1", "B=2"));
  EXPECT_THAT(line.asked.variables, ElementsAre(Pair("A", "1"), Pair("B", "2")));
  EXPECT_THAT(skipped_wrapper(line), testing::Optional(HasSubstr("numactl")));
  EXPECT_THAT(line_of("srun env -S ./app").wrappers, IsEmpty());
  EXPECT_THAT(line_of("srun ./env A=1").wrappers, IsEmpty());
  EXPECT_EQ(skipped_wrapper(line_of("srun ./app input.sh")), std::nullopt);
}

TEST(LaunchLine, CanLeaveTheUsersFilesAlone) {
  const auto without = [](std::string_view text) { return join(checked_words(line_of(text)), " "); };
  EXPECT_EQ(without("srun -o a -n2 -eb --input=c --out d ./app"), "srun -n2");
  EXPECT_EQ(without("srun -ulo log -n2 ./app"), "srun -ul -n2");
  EXPECT_EQ(without("mpirun --output-filename a -np 2 -outfile-pattern b ./app"), "mpirun -np 2");
  EXPECT_EQ(without("flux run -o cpu-affinity=off --output=a ./app"), "flux run -o cpu-affinity=off");
}

TEST(LaunchLine, ReadsEachLaunchersCounts) {
  EXPECT_THAT(layout("srun"), FieldsAre(0, 0, 0));
  EXPECT_THAT(layout("srun -N2 -n4"), FieldsAre(2, 4, 2));
  EXPECT_THAT(layout("srun -N2 -n5"), FieldsAre(2, 5, 0));
  EXPECT_THAT(layout("srun -N2-4 -n8"), FieldsAre(0, 8, 0));
  EXPECT_THAT(layout("srun -n8 --ntasks-per-node=4"), FieldsAre(2, 8, 4));
  EXPECT_THAT(layout("mpirun -np 2"), FieldsAre(0, 2, 0));
  EXPECT_THAT(layout("mpirun -np 8 -N 2"), FieldsAre(4, 8, 2));
  EXPECT_THAT(layout("mpirun -H a,b --map-by ppr:3:node:PE=4"), FieldsAre(2, 6, 3));
  EXPECT_THAT(layout("mpirun -H a:2,b:2"), FieldsAre(2, 4, 2));
  EXPECT_THAT(layout("mpirun -H a:3,b:1 -np 4"), FieldsAre(2, 4, 0));
  EXPECT_THAT(layout("aprun -n 8 -N 1 -d 8 -j 1"), FieldsAre(8, 8, 1));
  EXPECT_THAT(layout("flux run -N2 --tasks-per-node=4"), FieldsAre(2, 8, 4));
  EXPECT_THAT(layout("jsrun -n 4 -r 2 -a 3 -g 3"), FieldsAre(2, 12, 6));
}

TEST(LaunchLine, TakesWhatItLeavesUnsaidFromTheJob) {
  const auto job =
      two_by_four_job({{"SLURM_TRES_PER_TASK", "cpu=8,gres/gpu=1"}, {"SLURM_TRES_BIND", "gres/gpu:per_task:1"}});
  for (const char* launcher : {"srun", "mpirun"}) {
    EXPECT_THAT(layout(launcher, job), FieldsAre(2, 8, 4));
    EXPECT_EQ(asked(launcher, job).gpus_per_task, 1);
    EXPECT_EQ(asked(launcher, job).cpus_per_task, 8);
    EXPECT_EQ(asked(launcher, job).gpu_bind, "default");
  }
}

TEST(LaunchLine, DropsAnInheritedShapeThatItContradicts) {
  EXPECT_THAT(layout("srun --ntasks-per-node=2", two_by_four_job()), FieldsAre(2, 4, 2));
  EXPECT_THAT(layout("srun -N1", two_by_four_job()), FieldsAre(1, 4, 4));
  EXPECT_THAT(layout("srun -w n2", two_by_four_job()), FieldsAre(1, 4, 4));
  EXPECT_THAT(layout("srun -n1", two_by_four_job()), FieldsAre(1, 1, 1));
  EXPECT_THAT(layout("mpirun -np 4", two_by_four_job()), FieldsAre(0, 4, 0));
}

TEST(LaunchLine, AsksForItsOwnGpusEvenWhereAnInheritedSettingWouldWin) {
  EXPECT_EQ(asked("srun --gres=gpu:4", {{"SLURM_GPUS_PER_TASK", "1"}}).gpus_per_task, 0);
  EXPECT_EQ(asked("srun --gpus-per-task=1", {{"SLURM_GPU_BIND", "map_gpu:0,0"}}).gpu_bind, "default");
  EXPECT_EQ(asked("srun --gpu-bind=none", {{"SLURM_GPUS_PER_TASK", "1"}}).gpus_per_task, 1);
}

TEST(LaunchLine, ReadsEveryWayToAskForGpus) {
  EXPECT_EQ(asked("srun --gres=gpu").gpus_per_node, 1);
  EXPECT_EQ(asked("srun --gres=nic:1,gpu:a100:2").gpus_per_node, 2);
  EXPECT_EQ(asked("srun --gres=gpu:1g.5gb").gpus_per_node, 1);
  EXPECT_EQ(asked("srun -N1 -G v100:4").gpus_per_node, 4);
  EXPECT_EQ(asked("srun -N2 -G 4").gpus_per_node, 0);
  EXPECT_EQ(asked("srun --tres-per-task=gres/gpu:a100=2").gpus_per_task, 2);
  EXPECT_EQ(asked("srun --gpu-bind=verbose,map_gpu:1,0").gpu_bind, "map_gpu:1,0");
  EXPECT_EQ(asked("srun --tres-bind=gres/nic:closest+gres/gpu:verbose,closest").gpu_bind, "closest");
  EXPECT_EQ(asked("srun --ntasks-per-gpu=2").gpu_bind, "single:2");
  EXPECT_EQ(asked("srun --gpus-per-task=1 --gres-flags=allow-task-sharing").gpu_bind, "shared");
}

TEST(LaunchLine, NamesCpuBindingAlikeForAllLaunchers) {
  EXPECT_EQ(asked("srun --cpu-bind=verbose,socket").cpu_bind, "sockets");
  EXPECT_EQ(asked("srun", {{"SLURM_CPU_BIND", "cores"}}).cpu_bind, "cores");
  EXPECT_EQ(asked("mpirun", {{"SLURM_CPU_BIND", "cores"}}).cpu_bind, "default");
  EXPECT_EQ(asked("mpiexec -bind-to core:4").cpu_bind, "cores");
  EXPECT_EQ(asked("mpiexec --cpu-bind list:1:2").cpu_bind, "list:1:2");
}

TEST(LaunchLine, ExpectsForwardedVariablesAndTheMaskInEveryRank) {
  const Environment environment = {{"A", "1"}, {"OTHER", "x"}, {mask_variable, "0,2"}};
  EXPECT_THAT(asked("mpirun -x A -x B=2", environment).variables,
              ElementsAre(Pair("A", "1"), Pair("B", "2"), Pair(mask_variable, "0,2")));
  EXPECT_THAT(asked("mpiexec -genv A 1").variables, ElementsAre(Pair("A", "1")));
  EXPECT_THAT(asked("srun --export=ALL,CUDA_VISIBLE_DEVICES=1,3").variables, ElementsAre(Pair(mask_variable, "1,3")));
}

TEST(Remedies, ReplaceAnOptionHoweverItIsSpelt) {
  const auto cure = [](std::string_view text, CauseId cause) {
    return variants_of(read_user_launch(split_words(text), {}), {make_finding(cause, "")}, {"Open MPI"}).at(0).text();
  };
  EXPECT_EQ(cure("mpirun -bind-to core -n 2 ./a", "cpu-overlap"), "mpirun -n 2 --bind-to none ./a");
  EXPECT_EQ(cure("srun --cpu_bind cores -l ./a", "cpu-overlap"), "srun -l --cpu-bind=none ./a");
  EXPECT_EQ(cure("mpirun -x A ./a", "library-path"), "mpirun -x A -x LD_LIBRARY_PATH ./a");
}

TEST(LaunchTraps, WarnOfPerTaskBindingOnlyWhereRanksShareANode) {
  EXPECT_THAT(traps("srun -N1 -n2 --gpus-per-task=1"), ElementsAre("ipc-cgroup-isolation"));
  EXPECT_THAT(traps("srun -N2 -n2 --gpus-per-task=1"), IsEmpty());
  EXPECT_THAT(traps("srun -N1 -n2 --gpus-per-task=1 --gpu-bind=none"), IsEmpty());
}

TEST(LaunchTraps, WarnOfAMaskThatWillNotArrive) {
  const Environment mask = {{mask_variable, "0,2"}};
  EXPECT_THAT(traps("srun ./app", mask), ElementsAre("mask-overridden"));
  EXPECT_THAT(traps("srun env CUDA_VISIBLE_DEVICES=0 ./app", mask), IsEmpty());
  EXPECT_THAT(traps("mpirun -H a,b ./app", mask), ElementsAre("env-not-forwarded"));
  EXPECT_THAT(traps("mpirun -H a,b -x CUDA_VISIBLE_DEVICES ./app", mask), IsEmpty());
  EXPECT_THAT(traps("mpiexec.hydra -hosts a,b ./app", mask), IsEmpty());
  EXPECT_THAT(traps("mpirun ./app", {{mask_variable, "0,0"}}), ElementsAre("mask-invalid"));
}

TEST(LaunchTraps, WarnOfWhatAStepDoesAndDoesNotInherit) {
  const auto per_task = two_by_four_job({{"SLURM_GPUS_PER_TASK", "1"}});
  EXPECT_THAT(traps("mpirun", per_task), ElementsAre("ranks-share-one-gpu"));
  EXPECT_THAT(traps("srun --gres=gpu:4", per_task), ElementsAre("nested-step-inherits-settings"));
  EXPECT_THAT(traps("srun --ntasks-per-gpu=2", per_task), Contains("conflicting-slurm-options"));
  EXPECT_THAT(traps("srun --ntasks-per-node=2", two_by_four_job()), ElementsAre("nested-step-inherits-settings"));
  EXPECT_THAT(traps("srun", {{"SLURM_CPUS_PER_TASK", "8"}}), ElementsAre("cpu-binding-one-core"));
  EXPECT_THAT(traps("srun", {{"SLURM_EXPORT_ENV", "NONE"}}), ElementsAre("env-not-forwarded"));
  EXPECT_THAT(traps("srun --export=ALL", {{"SLURM_EXPORT_ENV", "NONE"}}), IsEmpty());
  EXPECT_THAT(traps("srun -N2 -n4"), ElementsAre("task-count-mismatch"));
  EXPECT_THAT(traps("srun", two_by_four_job()), IsEmpty());
}

TEST(MisspeltVariables, AreNoticed) {
  for (const char* name : {"CUDA_SET_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICE", "cuda_visible_devices",
                           "CUDA_VISABLE_DEVICES", "CUDA_VISIBLE_GPUS", "CUDA_DEVICES_VISIBLE", "CUDAVISIBLEDEVICES"}) {
    EXPECT_THAT(misspelt_variables({{name, "0"}}), Not(IsEmpty())) << name;
  }
}

TEST(MisspeltVariables, RaiseNoAlarmOverRealOnes) {
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                           "ROCR_VISIBLE_DEVICES", "TPU_VISIBLE_DEVICES", "MUSA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                           "APPTAINERENV_CUDA_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES_ORIG", "_", ""}) {
    EXPECT_THAT(misspelt_variables({{name, "0"}}), IsEmpty()) << name;
  }
}

}  // namespace
}  // namespace launchmatrix::launch_line_test
