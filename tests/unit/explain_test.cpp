#include <gmock/gmock.h>

#include "harness/commands/commands.hpp"
#include "results/causes/causes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "tests/unit/scratch_folder.hpp"

namespace launchmatrix {
namespace {

using testing::HasSubstr;

class Explain : public testing::Test {
 protected:
  std::string log(const std::string& name, std::string_view text) {
    write_file(folder_ / name, text);
    return folder_ / name;
  }

  const ScratchFolder scratch_;
  const fs::path folder_ = scratch_.path;
};

TEST_F(Explain, PutsTheSurestCauseOfSeveralLogsFirstAndNamesItsFiles) {
  const auto findings =
      explain_logs({log("a.out", "Aborted\n"), log("b.out", "GPU is lost\n"), log("c.out", "GPU is lost\n")});
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].cause, "gpu-hardware-fault");
  EXPECT_THAT(findings[0].evidence, testing::AllOf(HasSubstr("b.out"), HasSubstr("c.out")));
  EXPECT_THAT(findings[1].evidence, HasSubstr("a.out"));
}

TEST_F(Explain, RefusesWhatItCannotReadInsteadOfFindingNothing) {
  EXPECT_THROW(explain_logs({folder_ / "absent"}), InputError);
  EXPECT_THROW(explain_logs({folder_}), InputError);
  EXPECT_THROW(explain_logs({log("a.gz", "\x1f\x8b\x08")}), InputError);
  EXPECT_THROW(explain_command({}), InputError);
}

TEST_F(Explain, SaysThatFindingNothingIsNotAPass) {
  testing::internal::CaptureStdout();
  EXPECT_EQ(explain_command({.logs = {log("a.out", "done\n")}}), 0);
  EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr("does not prove"));
}

TEST(CauseTable, GivesEveryCauseItsOwnIdAndFullText) {
  for (const auto& cause : all_causes()) {
    EXPECT_EQ(find_cause(cause.id), &cause);
    EXPECT_FALSE(cause.symptom.empty() || cause.explanation.empty() || cause.fix.empty()) << cause.id;
    EXPECT_EQ(cause.check.empty(), cause.area == "Harmless") << cause.id;
  }
}

TEST(CauseTable, MatchesItsPageInTheDocs) {
  EXPECT_EQ(read_file(SOURCE_DIR "/docs/causes.md"), causes_page())
      << "Run: launchmatrix explain --list-causes > docs/causes.md";
}

}  // namespace
}  // namespace launchmatrix
