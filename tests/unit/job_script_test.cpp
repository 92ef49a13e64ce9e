#include "harness/check/job_script/job_script.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/check/shell/unknown_text.hpp"
#include "support/error.hpp"

namespace launchmatrix::job_script_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using testing::SizeIs;
using testing::ThrowsMessage;

JobScript script_of(std::string_view text, const Environment& environment = {}) {
  return read_job_script(text, "job.sh", environment);
}

Strings launchers(std::string_view text, const Environment& environment = {}) {
  Strings lines;
  for (const auto& launch : script_of(text, environment).launches) lines.push_back(join(launch.launch.launcher, " "));
  return lines;
}

auto warns_of(const std::string& cause) { return Contains(Field(&Finding::cause, cause)); }
auto at_line(int line) { return Field(&Unresolved::line, line); }
auto hides_a_launch() { return Field(&Unresolved::hides_launch, true); }

constexpr const char* bound_ranks = R"sh(#!/bin/bash -l
#SBATCH -N 1 --ntasks-per-node=2   # two ranks
#SBATCH --gpus-per-task 1
##SBATCH --gpus-per-task=2
#S BATCH -N 9

#SBATCH -J "water box" -o md.%j.out -t5 --exclusive
module purge && module load 'md/24'
export OMP_NUM_THREADS=$(( SLURM_NTASKS * (3 - 1) ))  # per rank
time srun ./md -i in \
    -o "$RESULTS/out" < /dev/null 2>&1 | tee log
)sh";

constexpr const char* two_jobs = R"sh(export CUDA_VISIBLE_DEVICES="0,2"
nohup mpirun -np 2 ./md </dev/null >a.log &
CUDA_VISIBLE_DEVICES=1,3 mpirun -np 2 ./md | tee b.log &
(cd c && export CUDA_VISIBLE_DEVICES=4; mpirun -np 1 ./md) &
wait
mpirun -np 4 ./analyse
)sh";

constexpr const char* tangled = R"sh(#!/bin/bash
#SBATCH --nodes=2
OPTIONS=(--label  # it's per rank
         --exact)
run() { srun -n 1 ./a; }
case $1 in
  small|tiny) srun -n 2 ./a ;;
  *) echo "no srun" ;;
esac
for n in 1 2; do srun -n $n ./a; done
if [[ -n $A && $B =~ (x|y) ]]; then srun ./a; fi
[ -f restart ] && srun ./a
HEAD=$(srun -N1 hostname | head -1)
cat > input <<-'EOF'
	srun isn't run here
	EOF
srun -n 4 ./a ${2:-default} `date`
)sh";

TEST(JobScript, ReadsDirectivesAsSbatchDoes) {
  const auto script = script_of(bound_ranks);
  EXPECT_THAT(script.sbatch_options,
              ElementsAre("--nodes=1", "--ntasks-per-node=2", "--gpus-per-task=1", "--job-name=water box",
                          "--output=md.%j.out", "--time=5", "--exclusive"));
  EXPECT_THAT(script.unresolved, IsEmpty());
}

TEST(JobScript, GivesALaunchTheJobsShapeModulesAndVariables) {
  const auto script = script_of(bound_ranks);
  ASSERT_THAT(script.launches, SizeIs(1));
  const auto& launch = script.launches[0];
  EXPECT_EQ(launch.line, 10);
  EXPECT_THAT(launch.launch.launcher, ElementsAre("srun"));
  EXPECT_THAT(launch.launch.program, ElementsAre("./md", "-i", "in", "-o", "${RESULTS}/out"));
  EXPECT_EQ(launch.launch.asked.tasks, 2);
  EXPECT_EQ(launch.launch.asked.gpus_per_task, 1);
  EXPECT_THAT(launch.setup, ElementsAre("module purge", "module load md/24"));
  EXPECT_THAT(launch.exported, ElementsAre(Pair("OMP_NUM_THREADS", "4")));
  EXPECT_THAT(script.warnings, warns_of("ipc-cgroup-isolation"));
}

TEST(JobScript, SubmitsTheShapeWithoutTheUsersFilesMailOrTiming) {
  const auto script = script_of(
      "#SBATCH -N2 -o out -e err --mail-type=ALL -a 1-9 -d afterok:1 -H -b noon --wrap=./a -D /x -J n -t 9 -W\n"
      "#SBATCH -p gpu --site-flag --site-value 3\n");
  EXPECT_THAT(options_for_check(script), ElementsAre("--nodes=2", "--partition=gpu", "--site-flag", "--site-value=3"));
}

TEST(JobScript, LetsSbatchVariablesOutrankDirectives) {
  const auto script = script_of("#SBATCH --gres=gpu:1\nsrun ./a", {{"SBATCH_GRES", "gpu:4"}});
  EXPECT_EQ(script.launches.at(0).launch.asked.gpus_per_node, 4);
}

TEST(JobScript, WarnsOfDirectivesThatSbatchIgnores) {
  const auto script = script_of("#!/bin/sh\n  #SBATCH -N2\ndate\n#SBATCH -n4\n");
  EXPECT_THAT(script.sbatch_options, IsEmpty());
  EXPECT_THAT(script.warnings,
              ElementsAre(Field(&Finding::evidence, AllOf(HasSubstr("job.sh:2"), HasSubstr("indented"))),
                          Field(&Finding::evidence, HasSubstr("after the first command"))));
}

TEST(JobScript, NamesDirectivesThatSbatchWouldRefuseOrTakeLiterally) {
  const auto script = script_of("#SBATCH -N 2 (1)\n#SBATCH -A <account>\n#SBATCH -n $N\n#SBATCH -o $HOME/x\nsrun ./a");
  EXPECT_THAT(script.unresolved, ElementsAre(at_line(1), at_line(2), at_line(3), AllOf(at_line(5), hides_a_launch())));
  EXPECT_THAT(script.unresolved.at(1), Not(hides_a_launch()));
  EXPECT_THAT(script.sbatch_options, Contains("--nodes=2"));
}

TEST(JobScript, IsNotWhollyCheckedIfADirectiveIsReadOnlyInPart) {
  EXPECT_THAT(script_of("#SBATCH -N 2 nodes --gpus-per-task=1\nsrun ./a").unresolved, ElementsAre(hides_a_launch()));
}

TEST(JobScript, NamesALaunchThatIsHandedToAFunction) {
  const std::string functions = "pinned() { taskset -c 0 \"$@\"; }\nsrun -n1 ./a\n";
  EXPECT_THAT(script_of(functions + "pinned mpirun ./b").unresolved, ElementsAre(AllOf(at_line(3), hides_a_launch())));
  EXPECT_THAT(script_of(functions + "pinned 'mpirun -n 8 ./b'").unresolved, ElementsAre(hides_a_launch()));
  EXPECT_THAT(script_of(functions + "pinned ./b").unresolved, IsEmpty());
}

TEST(JobScript, ChecksNoLaunchOfAHeterogeneousJobOrAnotherShell) {
  for (const char* text : {"#SBATCH -N1\n#SBATCH hetjob\n#SBATCH -N2\nsrun ./a", "#!/bin/tcsh\nsrun ./a"}) {
    EXPECT_THAT(script_of(text).launches, IsEmpty());
    EXPECT_THAT(script_of(text).unresolved, Contains(hides_a_launch()));
  }
}

TEST(JobScript, TakesTheShapeFromPbsAndLsfDirectives) {
  const auto pbs = script_of("#PBS -l select=2:ncpus=64:mpiprocs=4:ngpus=4\nmpirun ./a").launches.at(0).launch.asked;
  EXPECT_EQ(pbs.tasks, 8);
  EXPECT_EQ(pbs.gpus_per_node, 4);
  const auto lsf = script_of("#BSUB -n 8\n#BSUB -R \"span[ptile=2]\"\nmpirun ./a");
  EXPECT_EQ(lsf.scheduler, "lsf");
  EXPECT_EQ(lsf.launches.at(0).launch.asked.nodes, 4);
}

TEST(JobScript, ExpandsWhatTheTextAndEnvironmentGive) {
  EXPECT_THAT(launchers("N=2\nM=\"mpiexec -n $((N*P))\"\nM+=' --ppn '$P\nRUN=\"$M ./a\"\n${RUN}", {{"P", "4"}}),
              ElementsAre("mpiexec -n 8 --ppn 4"));
  EXPECT_THAT(launchers("#SBATCH -N2\nsrun -c ${SLURM_CPUS_PER_TASK:-1} -n ${N:-$((SLURM_NNODES * 2))} ./a"),
              ElementsAre("srun -c 1 -n 4"));
  EXPECT_THAT(launchers("E=\nsrun $E \\\n -n\\\n2 <application>"), ElementsAre("srun -n2"));
}

TEST(JobScript, NeverGuessesAtALaunchersOptions) {
  for (const char* text :
       {"srun -n $N ./a", "srun $OPTIONS ./a", "N=`nproc`\nsrun -n $N ./a", "O=(-n 2)\nsrun \"${O[@]}\" ./a",
        "N=1\nif true; then N=2; fi\nsrun -n $N ./a", "N=1\nread N\nsrun -n $N ./a", "N=1\n((N++))\nsrun -n $N ./a",
        "f() { N=2; }\nN=1\nf\nsrun -n $N ./a", "source site.sh\nsrun -n ${N:-1} ./a", "srun -n $((1/0)) ./a",
        "srun -n ${SLURM_GPUS_ON_NODE:-4} ./a", "export CUDA_VISIBLE_DEVICES=$(pick)\nmpirun ./a",
        "test -f x || export SLURM_GPU_BIND=none\nsrun ./a", "$LAUNCHER ./a", "taskset -c 0 mpirun ./a",
        "eval \"srun ./a\"", "srun --task-prolog=./x ./a", "srun -A <account> ./a"}) {
    const auto script = script_of(text);
    EXPECT_THAT(script.launches, IsEmpty()) << text;
    EXPECT_THAT(script.unresolved, Contains(hides_a_launch())) << text;
  }
}

TEST(JobScript, NamesLaunchesThatMayNotRunExactlyOnce) {
  const auto script = script_of(tangled);
  std::vector<int> hidden;
  for (const auto& entry : script.unresolved) {
    if (entry.hides_launch) hidden.push_back(entry.line);
  }
  EXPECT_THAT(hidden, ElementsAre(5, 7, 10, 11, 12, 13));
  EXPECT_THAT(script.launches, ElementsAre(Field(&ScriptLaunch::line, 17)));
}

TEST(JobScript, NamesWhatItLeavesOutAroundALaunch) {
  const auto script = script_of(
      "source env.sh\nexport ADDRESS=$(hostname)\nnvidia-cuda-mps-control -d\nconda activate x\necho srun\n"
      "srun bash -c \"\n  CUDA_VISIBLE_DEVICES=\\$((3 - SLURM_LOCALID)) ./a\"\n");
  EXPECT_THAT(script.unresolved, ElementsAre(at_line(1), at_line(2), at_line(3), at_line(4), at_line(6)));
  EXPECT_THAT(script.unresolved, Not(Contains(hides_a_launch())));
  EXPECT_THAT(script.launches.at(0).exported, IsEmpty());
  EXPECT_TRUE(script_json(script)["launches"][0]["mask"].is_null());
}

TEST(JobScript, StopsAtExit) {
  EXPECT_THAT(launchers("srun -n1 ./a || exit 1\nsrun -n2 ./a\nexit\nsrun ./a"), SizeIs(2));
}

TEST(JobScript, GroupsBackgroundLaunchesEachWithItsOwnMask) {
  const auto script = script_of(two_jobs);
  std::vector<std::pair<int, std::string>> seen;
  seen.reserve(script.launches.size());
  for (const auto& launch : script.launches) seen.emplace_back(launch.group, launch.exported.at(mask_variable));
  EXPECT_THAT(seen, ElementsAre(Pair(0, "0,2"), Pair(0, "1,3"), Pair(0, "4"), Pair(1, "0,2")));
  EXPECT_THAT(script.warnings, ElementsAre(Field(&Finding::cause, "cpu-overlap")));
}

TEST(JobScript, WarnsOfStepsThatWaitForEachOther) {
  EXPECT_THAT(script_of("srun -n1 ./a &\nsrun -n1 ./b &\nwait").warnings, warns_of("step-resources-busy"));
  EXPECT_THAT(script_of("srun --exact -n1 ./a &\nsrun --exact -n1 ./b &\nwait").warnings, IsEmpty());
}

TEST(JobScript, ExportsOnlyWhatTheShellWould) {
  const auto script =
      script_of("A=1\nB=2\nexport B\nKNOWN=3\nunset GONE\nset -a\nC=4\nenv D=5 srun ./a", {{"KNOWN", "0"}});
  EXPECT_THAT(script.launches.at(0).exported,
              ElementsAre(Pair("B", "2"), Pair("C", "4"), Pair("D", "5"), Pair("KNOWN", "3")));
  EXPECT_THAT(script.launches.at(0).unset, ElementsAre("GONE"));
}

TEST(JobScript, WarnsOfMpirunUnderPerTaskGpusUntilAPerNodeRequestReplacesThem) {
  const std::string header = "#SBATCH -N2 --ntasks-per-node=2 --gpus-per-task=1\n";
  EXPECT_THAT(script_of(header + "mpirun ./a").warnings, warns_of("ranks-share-one-gpu"));
  const auto unset = header + "unset SLURM_GPUS_PER_TASK\n";
  EXPECT_THAT(script_of(unset + "mpirun ./a").warnings, warns_of("ranks-share-one-gpu"));
  EXPECT_THAT(script_of(unset + "export SLURM_GPUS_PER_NODE=2\nmpirun ./a").warnings, IsEmpty());
}

TEST(JobScript, KeepsTheCheckAwayFromTheUsersFiles) {
  const auto script = script_of("export SRUN_OUTPUT=out NCCL_DEBUG_FILE=log BASH_ENV=x\nmodule save mine\nsrun ./a");
  EXPECT_THAT(script.launches.at(0).exported, IsEmpty());
  EXPECT_THAT(script.setup, IsEmpty());
}

TEST(JobScript, SetUpCanRunNothingButModulesAndExports) {
  const auto script = script_of(
      "ml 'a; b'\nmodule load $(pick)\nexport PATH=\"$CUDA_HOME/my bin:$PATH\"\nexport LD_LIBRARY_PATH=`pwd`\n",
      {{"PATH", "/bin"}});
  EXPECT_THAT(script.setup, ElementsAre("ml 'a; b'", R"(export PATH="${CUDA_HOME}"'/my bin:'"${PATH}")"));
  EXPECT_THAT(script.unresolved, ElementsAre(at_line(2), at_line(4)));
}

TEST(JobScript, NoticesAMisspeltMaskOnce) {
  EXPECT_THAT(script_of("export CUDA_SET_VISIBLE_DEVICES=0,1\nmpirun ./a").warnings,
              ElementsAre(Field(&Finding::evidence, HasSubstr("job.sh:1: CUDA_SET_VISIBLE_DEVICES"))));
}

TEST(JobScript, ReportsSyntaxErrorsWithFileAndLine) {
  for (const char* text : {"\necho \"open\n", "\n#SBATCH -J 'open\n", "\nif true; then\n", "\ndone\n", "\nA=$(b\n"}) {
    EXPECT_THAT([&] { script_of(text); }, ThrowsMessage<InputError>(HasSubstr("job.sh:2:"))) << text;
  }
}

TEST(DryRun, GivesEachLaunchsShapeAsJson) {
  const auto launch = script_json(script_of(bound_ranks))["launches"][0];
  EXPECT_EQ(launch["launcher"], "srun");
  EXPECT_EQ(launch["nodes"], 1);
  EXPECT_EQ(launch["tasks_per_node"], 2);
  EXPECT_EQ(launch["gpus_per_task"], 1);
  EXPECT_EQ(launch["gpu_bind"], "default");
  EXPECT_EQ(launch["mask"], "inherit");
  const auto local = script_json(script_of(two_jobs))["launches"][1];
  EXPECT_EQ(local["tasks_per_node"], 2);
  EXPECT_EQ(local["gpus_per_task"], "all");
  EXPECT_EQ(local["mask"], "1,3");
}

TEST(DryRun, ShowsWhatIsKnownOfALaunchThatCannotBeChecked) {
  const auto script = script_of("#PBS -l select=4\nN=$(wc -l < $PBS_NODEFILE)\nmpiexec -n $((N * 2)) --ppn 2 ./a");
  const auto launch = script_json(script)["launches"][0];
  EXPECT_EQ(launch["checkable"], false);
  EXPECT_EQ(launch["tasks_per_node"], 2);
  EXPECT_TRUE(launch["tasks"].is_null());
  EXPECT_THAT(describe_script(script), AllOf(HasSubstr("Not checked"), HasSubstr("Line 2: N=$(wc")));
}

TEST(DryRun, DoesNotPrintTheValuesOfExportedVariables) {
  const auto script = script_of("export TOKEN=hunter2\nsrun ./a");
  EXPECT_THAT(describe_script(script) + script_json(script).dump(), Not(HasSubstr("hunter2")));
}

TEST(JobScript, SurvivesRunawayNestingAndGrowth) {
  std::string doubling = "A=xx\n";
  std::string nested;
  for (int i = 0; i < 5000; ++i) nested += "$(";
  for (int i = 0; i < 100; ++i) doubling += "A=$A$A\n";
  EXPECT_THROW(script_of(nested), InputError);
  EXPECT_NO_THROW(script_of(doubling));
}

}  // namespace
}  // namespace launchmatrix::job_script_test
