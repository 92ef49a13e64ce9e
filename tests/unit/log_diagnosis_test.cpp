#include "harness/diagnosis/log_diagnosis.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace launchmatrix {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Strings causes_in_log(std::string_view log) {
  Strings causes;
  for (const auto& finding : diagnose_log(log)) causes.push_back(finding.cause);
  return causes;
}

std::string first_log_evidence(std::string_view log) { return diagnose_log(log).at(0).evidence; }

const std::string ecc_log_line = "CUDA error: uncorrectable ECC error encountered\n";

TEST(LogDiagnosis, EmptyAndCleanLogsGiveNothing) {
  EXPECT_THAT(diagnose_log(""), IsEmpty());
  EXPECT_THAT(diagnose_log("step 1 done\nNCCL INFO Init COMPLETE\n"), IsEmpty());
}

TEST(LogDiagnosis, FoldsFollowOnErrorsUnderTheRootCauseEvenIfTheyArePrintedFirst) {
  const auto* log =
      "0: NCCL WARN socketProgress: Connection closed by remote peer\n"
      "1: cudaMalloc failed: out of memory\n"
      "srun: error: a1: task 0: Segmentation fault\n"
      "slurmstepd: error: *** JOB 9 ON a1 CANCELLED AT noon DUE TO TIME LIMIT ***\n";
  EXPECT_THAT(causes_in_log(log), ElementsAre("gpu-oom"));
  EXPECT_THAT(first_log_evidence(log),
              AllOf(HasSubstr("At line 2: \"1: cudaMalloc failed: out of memory\" (rank 1)"),
                    HasSubstr("Earlier, line 1"), HasSubstr("Then line 3"), HasSubstr("TIME LIMIT")));
}

TEST(LogDiagnosis, ACrashOutranksTheTimeLimitThatEndedTheWaitForIt) {
  const std::string crash = "srun: error: a1: task 0: Segmentation fault\n";
  const std::string limit = "*** JOB 9 ON a1 CANCELLED AT noon DUE TO TIME LIMIT ***\n";
  EXPECT_EQ(causes_in_log(crash + limit).at(0), "crash");
  EXPECT_THAT(causes_in_log(limit + crash), ElementsAre("time-limit"));
}

TEST(LogDiagnosis, KeepsUnrelatedRootCausesApart) {
  EXPECT_THAT(causes_in_log("GTL library is not linked\n" + ecc_log_line),
              ElementsAre("gtl-not-linked", "gpu-hardware-fault"));
}

TEST(LogDiagnosis, CountsRepeatsWithTheirHostsAndRanks) {
  std::string log;
  for (const int rank : {5, 0, 2, 1})
    log += fmt::format("{}: a{}:7:9 [0] NCCL WARN Duplicate GPU detected\n", rank, rank / 4);
  EXPECT_THAT(first_log_evidence(log), HasSubstr("(4 such lines; hosts a0, a1; ranks 0-2,5)"));
}

TEST(LogDiagnosis, ReadsEachLaunchersLabels) {
  for (const auto& [line, origin] : std::vector<std::pair<std::string, std::string>>{
           {" 12: Bus error", "(rank 12)"},
           {"[3] Bus error", "(rank 3)"},
           {"[1,3]<stderr>:Bus error", "(rank 3)"},
           {"[rank3]: Bus error", "(rank 3)"},
           {"[a1:77] Signal: Bus error (7)", "(host a1)"},
           {"srun: error: gpu-7: tasks 0-3,8: Bus error", "(host gpu-7; ranks 0-3,8)"},
           {"mpirun noticed that process rank 2 with PID 77 on node a1 exited on signal 7", "(host a1; rank 2)"},
           {"a1.site: rank 2 died from signal 7", "(host a1.site; rank 2)"},
           {"[12:30:01] Bus error", "error\"\n"}}) {
    EXPECT_THAT(first_log_evidence(line), HasSubstr(origin));
  }
}

TEST(LogDiagnosis, ListsCandidatesWithTheWayToSettleEachAndIsNeverCertain) {
  const auto findings = diagnose_log("srun: error: a1: task 0: Segmentation fault");
  ASSERT_GT(findings.size(), 1U);
  EXPECT_EQ(findings.front().cause, "crash");
  for (const auto& finding : findings) {
    EXPECT_EQ(finding.confidence, Confidence::possible);
    EXPECT_THAT(finding.fix, HasSubstr("To confirm: "));
    EXPECT_THAT(findings.front().evidence, HasSubstr(finding.cause));
  }
}

TEST(LogDiagnosis, ALaterLineSettlesAnOpenOne) {
  EXPECT_THAT(causes_in_log("CUDA-capable device(s) is/are busy or unavailable\n" + ecc_log_line),
              ElementsAre("gpu-hardware-fault"));
}

TEST(LogDiagnosis, AStepThatStartedAfterWaitingIsOnlyAWarning) {
  EXPECT_FALSE(has_error(
      diagnose_log("srun: Job 9 step creation temporarily disabled, retrying\nsrun: Step created for job 9")));
}

TEST(LogDiagnosis, HarmlessWarningsComeAfterTheErrorAndDoNotHideIt) {
  EXPECT_THAT(causes_in_log("There was an error initializing an OpenFabrics device.\n" + ecc_log_line),
              ElementsAre("gpu-hardware-fault", "harmless-openfabrics-warning"));
}

TEST(LogDiagnosis, FindsAnErrorTornIntoAnotherRanksDebugLine) {
  EXPECT_THAT(causes_in_log("a1:7:9 [0] NCCL INFO NET/Plugin: No plugin found" + ecc_log_line),
              Contains("gpu-hardware-fault"));
}

TEST(LogDiagnosis, DoesNotJoinWordsFromDifferentLines) {
  EXPECT_THAT(causes_in_log("calling cudaIpcGetMemHandle\nmbind: out of memory\nCUDA\nerror 2\n"), IsEmpty());
  EXPECT_THAT(causes_in_log("CUDA ready\rcache out of memory\r"), IsEmpty());
}

TEST(LogDiagnosis, SeesThroughColourNulBytesCarriageReturnsAndBadUtf8) {
  using namespace std::string_literals;
  const auto log = "one\r\n\x1b[1;31mno ker\0nel\x1b(B\x1b[0m image is available für \xff\a\r\n"s;
  EXPECT_EQ(first_log_evidence(log), "At line 2: \"no kernel image is available für �␇\"");
}

TEST(LogDiagnosis, QuotesNoPartOfASecretWhereverTheLineIsCut) {
  std::string long_token;
  for (int i = 0; i < 400; ++i) long_token += "s3cr3t";
  const Environment known{{"A_TOKEN", "s3cr3t größer s3cr3t s3cr3t"}, {"B_TOKEN", long_token}};
  Secrets secrets(current_environment());
  secrets.add(known);
  for (const auto& secret :
       {known.at("A_TOKEN"), long_token, "C_TOKEN=" + long_token, std::string("D_KEY='s3cr3t s3cr3t s3cr3t'"),
        std::string("https://me:s3cr3t-s3cr3t@example.org")}) {
    for (std::size_t gap = 0; gap < 300; gap += 5) {
      LogScanner scanner(secrets);
      scanner.feed(fmt::format("{0} {1} GPU has fallen off the bus {1} {0}\n", secret, std::string(gap, 'x')));
      ASSERT_THAT(scanner.finish().at(0).evidence,
                  testing::AllOf(HasSubstr("fallen off"), testing::Not(HasSubstr("3"))));
    }
  }
}

TEST(LogDiagnosis, ChunkBoundariesMakeNoDifference) {
  std::string log;
  for (int rank = 0; rank < 3000; ++rank) log += fmt::format("\x1b[31m{}: \x1b[0m{}", rank, ecc_log_line);
  LogScanner scanner;
  for (std::size_t at = 0; at < log.size(); at += 7) scanner.feed(std::string_view(log).substr(at, 7));
  EXPECT_EQ(scanner.finish(), diagnose_log(log));
  EXPECT_THAT(first_log_evidence(log), HasSubstr("(3000 such lines; ranks 0-2999)"));
}

TEST(LogDiagnosis, FindsAnErrorAnywhereInAnEndlessLineAndQuotesItShortly) {
  for (std::size_t before = 57'500; before < 60'100; before += 13) {
    const auto evidence =
        first_log_evidence(std::string(before, 'x') + "GPU has fallen off the bus" + std::string(70'000, 'x'));
    ASSERT_THAT(evidence,
                AllOf(HasSubstr("line 1:"), HasSubstr("fallen off the bus"), testing::Not(HasSubstr("such lines"))))
        << before;
    EXPECT_LT(evidence.size(), 400U);
  }
}

TEST(LogDiagnosis, NumbersLinesAcrossALongLog) {
  EXPECT_THAT(first_log_evidence(std::string(200'000, '\n') + ecc_log_line), HasSubstr("line 200001:"));
}

}  // namespace
}  // namespace launchmatrix
