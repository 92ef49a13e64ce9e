#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include "harness/check/launch_line/launch_line.hpp"
#include "harness/diagnosis/log_match.hpp"
#include "harness/execution/supervised_process.hpp"
#include "harness/judge/blame.hpp"
#include "harness/plan/site.hpp"
#include "launchers/batch/slurm/slurm.hpp"
#include "launchers/shim/protocol.hpp"
#include "launchers/variables.hpp"
#include "support/host_list.hpp"
#include "tests/unit/scratch_folder.hpp"

namespace launchmatrix {
namespace {

Node node_of_job(const std::string& fields, const std::string& cpus = "4") {
  return parse_slurm_job({{"SLURM_JOB_CPUS_PER_NODE", cpus}}, "JobState=RUNNING NodeList=n1 " + fields,
                         "n1 16 2 4 gpu:4")
      .nodes.at(0);
}

TEST(Slurm2605, HoldsAWholeNodeOnlyWhereItsExclusiveFieldSaysSo) {
  EXPECT_TRUE(node_of_job("OverSubscribe=NO Exclusive=NO").shared);
  EXPECT_TRUE(node_of_job("OverSubscribe=NO Exclusive=USER").shared);
  EXPECT_FALSE(node_of_job("OverSubscribe=NO Exclusive=NODE").shared);
  EXPECT_FALSE(node_of_job("OverSubscribe=NO Exclusive=TOPO").shared);
  EXPECT_FALSE(node_of_job("OverSubscribe=NO").shared) << "as earlier versions say it";
}

TEST(Slurm2605, HasNewOptionsThatACheckReads) {
  const auto line = read_launch_line(
      split_words("srun --async --container-type oci --ignore-signals INT --mem-update 5 -n2 ./md"), {});
  EXPECT_EQ(line.program, Strings{"./md"});
  EXPECT_THAT(checked_words(line), testing::Not(testing::Contains("--async")));
}

TEST(Slurm2605, PrefixesErrorsWithATimeThatIsNoHost) {
  EXPECT_EQ(line_origin("[2027-01-05T20:49:42.120] error: *** STEP 4.0 ON n7 CANCELLED AT").host, "n7");
}

TEST(SlurmJob, CountsOnlyTheThreadsThatItMayUse) {
  for (const char* cpus : {"8", "16"}) {
    const auto node = node_of_job("ReqB:S:C:T=0:0:*:1", cpus);
    EXPECT_EQ(std::tuple(node.cores, node.cpus, node.shared), std::tuple(8, 8, false)) << cpus;
  }
  EXPECT_EQ(node_of_job("ReqB:S:C:T=0:0:*:*", "8").cores, 4);
}

TEST(SlurmJob, LeavesCpusPerTaskOpenWhereVersionsReadDifferentVariables) {
  const auto cpus_with = [](const char* for_old) {
    return read_launch_line({"srun", "./md"}, {{"SRUN_CPUS_PER_TASK", for_old}, {"SLURM_CPUS_PER_TASK", "4"}})
        .asked.cpus_per_task;
  };
  EXPECT_EQ(cpus_with("1"), 0);
  EXPECT_EQ(cpus_with("4"), 4);
}

TEST(SlurmNodes, ThatAreBlockedWillTakeJobsButAreNotIdle) {
  EXPECT_THAT(unavailable_in("n1 gpu blocked none", {"n1"}, false), testing::IsEmpty());
  EXPECT_THAT(unavailable_in("n1 gpu blocked none\nn2 gpu idle none", {"n1", "n2"}, false, true),
              testing::ElementsAre(testing::Key("n1")));
}

TEST(SlurmSteps, ShareGpusBetweenTasksOnAPartOfANodeFrom24052) {
  const Allocation part{
      .kind = Allocation::Kind::slurm, .nodes = {{.name = "n1", .shared = true}}, .manages_gpus = true};
  const Launch launch{.gpus_per_task = 1, .gpu_bind = "shared"};
  EXPECT_FALSE(launcher_command(launch, {.type = &srun_launcher, .version = {23, 11, 10}}, part));
  EXPECT_TRUE(launcher_command(launch, {.type = &srun_launcher, .version = {24, 5, 2}}, part));
}

/// The schedulers' commands are scripts that print what their manuals show.
struct OtherSchedulers : testing::Test {
  void install(const std::string& name, const std::string& script) const {
    write_file(scratch.path / name, "#!/bin/sh\n" + script);
    fs::permissions(scratch.path / name, fs::perms::owner_all);
  }

  Allocation job_with(const std::string& variable, const std::string& hosts, Environment environment = {}) const {
    write_file(environment[variable] = scratch.path / "hosts", hosts);
    environment["PATH"] = scratch.path;
    return find_allocation(environment, "");
  }

  static Strings slots_of(const Allocation& job) {
    return list_of(job.nodes, [](const Node& node) { return fmt::format("{}:{}", node.name, node.cores); });
  }

  ScratchFolder scratch;
};

TEST(SiteLimits, FewerLaunchesRunAtOnceUnderALimitOnAddressSpace) {
  rlimit before{};
  ::getrlimit(RLIMIT_AS, &before);
  rlimit limited = before;
  limited.rlim_cur = rlim_t{4} << 30U;
  ASSERT_EQ(::setrlimit(RLIMIT_AS, &limited), 0);
  const auto room = room_for_launches(100);
  ::setrlimit(RLIMIT_AS, &before);
  EXPECT_THAT(room, testing::AllOf(testing::Gt(0U), testing::Lt(32U)));
}

TEST(WorkerOfALaterVersion, KeepsACauseThatThisOneDoesNotKnow) {
  Outcome outcome{.ranks = RankRecords(1), .status = 1};
  outcome.ranks[0].faults = {{.suite = "ipc", .text = "it broke", .cause = "new-cause"}};
  const auto finding = blame({}, outcome, "ipc").at(0);
  EXPECT_EQ(std::tuple(finding.cause, finding.explanation),
            std::tuple("new-cause", "The worker is of another version."));
}

TEST_F(OtherSchedulers, PbsGivesItsCoresAndTimeThroughQstat) {
  for (const char* hosts : {"n1/0*8+n2/0*4+n\\n\\t2/1*2", "n1/0-7+n2/0-3,6,7"}) {
    install("qstat", fmt::format("printf 'Job Id: 7.pbs\\n    resources_used.walltime = 00:10:00\\n    queue = gpu\\n  "
                                 "  exec_host = {}\\n    Resource_List.walltime = 26:00:00\\n'",
                                 hosts));
    const auto job = job_with("PBS_NODEFILE", "n1.site\nn2.site\nn2.site\n", {{"PBS_JOBID", "7.pbs"}});
    EXPECT_EQ(slots_of(job), (Strings{"n1.site:8", "n2.site:6"}));
    EXPECT_EQ(std::tie(job.seconds_left, job.partition), std::tuple(26 * 3600 - 600, "gpu"));
  }
}

TEST_F(OtherSchedulers, LsfLeavesOutTheLaunchNodeOfJsrun) {
  install("bjobs", "echo '1:59 L'");
  const auto* hosts = "batch1\nn1\nn1\nn2\nn2\n";
  EXPECT_EQ(slots_of(job_with("LSB_DJOB_HOSTFILE", hosts)), (Strings{"batch1:1", "n1:2", "n2:2"}));
  EXPECT_EQ(slots_of(job_with("LSB_DJOB_HOSTFILE", "n1\nn2\n", {{"LSB_EXCLUSIVE", "Y"}})), (Strings{"n1:0", "n2:0"}));
  install("jsrun", "");
  const auto job = job_with("LSB_DJOB_HOSTFILE", hosts);
  EXPECT_EQ(slots_of(job), (Strings{"n1:0", "n2:0"}));
  EXPECT_EQ(std::tuple(job.default_launcher(), job.seconds_left), std::tuple("jsrun", 119 * 60));
}

TEST_F(OtherSchedulers, GridEngineListsSlotsAndQueues) {
  EXPECT_EQ(slots_of(job_with("PE_HOSTFILE", "n1 4 all.q@n1 UNDEFINED\nn2 2 all.q@n2 0,1:0,2\n")),
            (Strings{"n1:4", "n2:2"}));
}

TEST_F(OtherSchedulers, FluxBindsGpusItselfAndStartsHelpersBesideItsJobs) {
  install("flux", "case $1 in hostlist) echo 'n[1-3]';; getattr) echo f1;; job) echo 90;; esac");
  const auto instance = job_with("FLUX_URI", "");
  EXPECT_EQ(std::tuple(instance.nodes.size(), instance.default_launcher(), instance.seconds_left),
            std::tuple(3U, "flux", 90));
  const Launcher flux{.program = "flux", .words = built_in_templates().at("flux")};
  Launch launch{.hosts = {"n2", "n3"}, .nodes = 2, .tasks = 4, .gpus_per_task = 1};
  EXPECT_EQ(join(launcher_command(launch, flux, instance)->line, " "),
            "flux run -N 2 -n 4 -c 1 -g 1 -o gpu-affinity=per-task");
  launch.sharing = Launch::Sharing::helper;
  EXPECT_EQ(join(launcher_command(launch, flux, instance)->line, " "), "flux exec -r 1,2");
  write_file(scratch.path / "part", "n3\nn2\n");
  const auto part = find_allocation({{"FLUX_URI", "x"}, {"PATH", scratch.path}}, scratch.path / "part");
  EXPECT_EQ(join(launcher_command(launch, flux, part)->line, " "), "flux exec -r 1,2");
}

TEST_F(OtherSchedulers, JsrunSkipsACellWhoseMpsDaemonsWouldHoldItsNodes) {
  const Launcher jsrun{.program = "jsrun", .words = built_in_templates().at("jsrun")};
  const Allocation job{.kind = Allocation::Kind::host_list};
  EXPECT_EQ(join(launcher_command({.nodes = 2, .tasks_per_node = 6}, jsrun, job)->line, " "),
            "jsrun -n 2 -r 1 -a 6 -c ALL_CPUS -g ALL_GPUS");
  EXPECT_FALSE(launcher_command({.mps = Mps::on}, jsrun, job));
}

TEST(HostLists, KeepAJobsMaskOnItsOwnHostAndAUsersNumbersOnAll) {
  const auto kept = [](const char* job_id, const char* mask) {
    Environment environment{{mask_variable, mask}};
    keep_mask_on_this_host({.kind = Allocation::Kind::host_list, .job_id = job_id}, environment);
    return environment;
  };
  EXPECT_EQ(kept("7", "0,1"), (Environment{{host_mask_variable, host_name() + "=0,1"}}));
  EXPECT_EQ(kept("", "GPU-1a"), (Environment{{host_mask_variable, host_name() + "=GPU-1a"}}));
  EXPECT_EQ(kept("", "0,1"), (Environment{{mask_variable, "0,1"}}));
}

TEST(HostLists, TakeANodeWithFewerSlotsThanCoresAsShared) {
  Node node{.cpus = 16, .cores = 8};
  limit_to_slots(node, 8);
  EXPECT_FALSE(node.shared);
  limit_to_slots(node, 2);
  EXPECT_EQ(std::tuple(node.cores, node.cpus, node.shared), std::tuple(2, 4, true));
}

TEST(SetUpLines, MayLeaveAProcessRunning) {
  const ScratchFolder scratch;
  // The process ends only after the lines have returned.
  const auto line = fmt::format("(while [ -e {} ]; do sleep 0.05; done) >/dev/null 2>&1 &", scratch.path.string());
  EXPECT_EQ(after_setup({line, "export A=1"}, current_environment(), "it").at("A"), "1");
}

}  // namespace
}  // namespace launchmatrix
