#include "harness/judge/program_output.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/error.hpp"

namespace launchmatrix {
namespace {

/// The metric, or the evidence of the failure.
std::string metric_in(const std::string& text, const std::string& pattern) {
  const SiteProgram program{.failure = {"NaN"}, .metrics = {{"rate", pattern, Better::higher}}};
  ProgramOutput output(program, Secrets(Environment{{"A_TOKEN", "abcNaNdefgh"}}));
  output.feed(text);
  SuiteResult result{.status = Status::pass};
  judge_output(program, output.take(), {}, result);
  return result.status == Status::pass ? fmt::format("{}", result.metrics.at(0).value) : result.findings.at(0).evidence;
}

TEST(ProgramMetric, IsTheLastOneHoweverLinesEnd) {
  EXPECT_EQ(metric_in("rate 1\r\nrate 2.5D+1\r\n", "^rate (.*)$"), "25");
  EXPECT_EQ(metric_in("rate 1\rrate 2\rrate 3", "rate ([0-9]+)"), "3");
  EXPECT_EQ(metric_in("a 1 b 2 c", ".*?([0-9]+)"), "1");
}

TEST(ProgramMetric, IsNotAPartOfANumberWithAComma) {
  for (const char* pattern : {"rate ([0-9.]+)", "([0-9.]+) ns", "rate (.*) ns"})
    EXPECT_THAT(metric_in("rate 12,5 ns", pattern), testing::HasSubstr("LC_ALL=C")) << pattern;
  EXPECT_EQ(metric_in("7,12,5", "^[0-9]+,([0-9]+),"), "12");
  EXPECT_EQ(metric_in("rate 1.5,2", "rate ([0-9.]+)"), "1.5");
}

TEST(ProgramMetric, SurvivesLinesThatARegularExpressionCannotTake) {
  const auto deep = std::string(40, '(') + "x|y" + std::string(40, ')');
  EXPECT_EQ(
      metric_in(std::string(4000, 'x') + "\n" + std::string(3 << 20, 'x') + "\nx=5\n", "^(?=.*=(.))" + deep + "*"),
      "5");
  std::string lines;
  for (int i = 0; i < 20; ++i) lines += std::string(4000, 'x') + "\n";
  EXPECT_THAT(metric_in("x=5\n" + lines, deep + "*=5"), testing::HasSubstr("takes too long"));
  EXPECT_EQ(metric_in(std::string(60, '1') + "\n12s\n", "((?:[0-9]+)+)s"), "12");
}

TEST(ProgramMetric, FollowsEcmaScriptWherePerlDiffers) {
  EXPECT_EQ(metric_in("t 1\n<t>2</t>\nt 3", R"(\<t\>([0-9]))"), "2");
  EXPECT_EQ(metric_in("'a' 4", R"(\'a\' ([0-9]))"), "4");
  EXPECT_EQ(metric_in("a=5", R"(a\u003d([0-9]))"), "5");
  EXPECT_EQ(metric_in("a]6", "a[^]([0-9])"), "6");
  EXPECT_EQ(metric_in(R"(a\<7)", R"(a\\<([0-9]))"), "7");
  EXPECT_EQ(metric_in("x[]8", R"(x\[\]([0-9]))"), "8");
  EXPECT_EQ(metric_in("9 a\f1", "^([0-9])"), "9");
}

TEST(ProgramMetric, AHugePatternIsRefused) {
  for (const auto& pattern : {"(" + std::string(60'000, 'a') + ")", std::string(900, '(') + std::string(900, ')')})
    EXPECT_THROW(MetricPattern{pattern}, InputError) << pattern.substr(0, 20);
}

TEST(ProgramMetric, CountedGroupsAreNotWrittenOut) {
  EXPECT_EQ(metric_in("rate 5", "rate ([0-9])(){30000}((){99}){1,99}"), "5");
  EXPECT_EQ(metric_in("2027-01-02 a b 7", R"(\d{4}-\d{2}-\d{2}(?:\s+\S+){2} (\d+))"), "7");
}

TEST(ProgramFailureText, IsFoundInASecretAndQuotedWithoutIt) {
  EXPECT_EQ(metric_in("rate 1 abcNaNdefgh", "rate (.)"), "The output has failure text: \"NaN\".");
  EXPECT_EQ(metric_in("rate 1 NaN abcNaNdefgh", "rate (.)"), "The output has failure text: \"rate 1 NaN [hidden]\".");
}

}  // namespace
}  // namespace launchmatrix
