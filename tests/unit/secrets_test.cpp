#include "support/secrets.hpp"

#include <gmock/gmock.h>

#include "harness/execution/launch_log.hpp"
#include "launchers/variables.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

TEST(Secrets, AreKnownByTheirNamesAndInUrls) {
  const Environment environment{{"SLURM_JWT", "eyJhbGciOi"},
                                {"DB_PASS", "hunter2"},
                                {"SIGNING_KEY", "first-line\nsecond-line"},
                                {"NCCL_A", "https://me:pa55/word@example.org/a"},
                                {"NCCL_B", "https://0123456789abcdef@example.org/b,http://u:p@example.org"},
                                {"NCCL_C", "https://example.org/c?x=1&access_token=abcdefgh"}};
  const Secrets secrets(environment);
  EXPECT_EQ(secrets.hide("0: eyJhbGciOi, DB_PASS=hunter2\n1: second-line"),
            "0: [hidden], DB_PASS=[hidden]\n1: [hidden]");
  EXPECT_EQ(software_variables(environment),
            (Environment{{"NCCL_A", "https://[hidden]@example.org/a"},
                         {"NCCL_B", "https://[hidden]@example.org/b,http://[hidden]@example.org"},
                         {"NCCL_C", "https://example.org/c?x=1&[hidden]"}}));
}

TEST(Secrets, LeaveAloneWhatOnlyLooksLikeOne) {
  const Environment environment{{"NCCL_IB_PKEY", "0x8001"},
                                {"GIT_AUTHOR_NAME", "placement"},
                                {"XAUTHORITY", SOURCE_DIR},
                                {"USE_AUTH", "1"},
                                {"REPO", "ssh://git@example.org/a"}};
  const std::string text = "rank 1, placement, git@example.org, NCCL_IB_PKEY=0x8001 in " SOURCE_DIR;
  EXPECT_EQ(Secrets(environment).hide(text), text);
  EXPECT_EQ(software_variables(environment), (Environment{{"NCCL_IB_PKEY", "0x8001"}}));
}

TEST(Secrets, StayOutOfALogWhereverItsChunksEnd) {
  const Secrets secrets({{"A_TOKEN", "abcdefgh12"}, {"B_TOKEN", "12345678"}});
  const std::string text = "x abcdefgh12 12345678 abcd";
  for (std::size_t size = 1; size <= text.size(); ++size) {
    std::string heard;
    LaunchLog log("", [&](std::string_view chunk) { heard += chunk; }, secrets);
    for (std::size_t at = 0; at < text.size(); at += size) log.add(text.substr(at, size));
    log.finish();
    EXPECT_EQ(log.head(), "x [hidden] [hidden] abcd") << size;
    EXPECT_EQ(heard, text);
  }
}

TEST(Secrets, ReachAScriptsCommandFromTheEnvironment) {
  const Environment environment{{"A_TOKEN", "it's a $ecret"}};
  const auto command = Secrets(environment).shell_words({"printf", "<%s>", "--key=it's a $ecret, b"});
  EXPECT_THAT(command, testing::Not(testing::HasSubstr("ecret")));
  EXPECT_EQ(capture({"bash", "-c", command}, environment).out, "<--key=it's a $ecret, b>");
}

}  // namespace
}  // namespace launchmatrix
