#include "results/reports/reports.hpp"

#include <gmock/gmock.h>

#include "results/reports/cause_groups.hpp"
#include "results/reports/headline.hpp"
#include "results/reports/html/node_figures.hpp"
#include "results/reports/html/page_data.hpp"
#include "results/reports/printable.hpp"
#include "results/reports/summary.hpp"

namespace launchmatrix {
namespace {

using testing::HasSubstr;
using testing::Not;

CellRecord timed_on(const Strings& nodes, double time_us) {
  return {.id = "cell@" + join(nodes, "+"),
          .nodes = nodes,
          .results = {{.suite = "mpi", .status = Status::pass, .points = {{"latency", 8, time_us}}}}};
}

RunHeader sweep_of(Nodes nodes) { return {.nodes = std::move(nodes), .sweep = {.node_cells = {"cell"}}}; }

TEST(Printable, KeepsTextAndReplacesAllElse) {
  EXPECT_EQ(printable("µs\t节点\n😀"), "µs\t节点\n😀");
  EXPECT_EQ(printable(std::string("\0\x1b\r", 3)), "␀␛␍");
  // A stray byte, an overlong slash, a surrogate, beyond Unicode, a C1 control, U+FFFF, and a cut character.
  for (const char* bad : {"\xff", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xc2\x9b", "\xef\xbf\xbf", "\xe2"})
    EXPECT_EQ(printable(std::string("a") + bad + "b"),
              "a\xef\xbf\xbd"
              "b");
}

TEST(NodeFigures, HoldANodeAgainstTheMedianOfTheOthersOfItsKind) {
  const Nodes nodes{{.name = "a"}, {.name = "b"}, {.name = "c"}, {.name = "other", .cores = 2}};
  const auto figures = node_figures(
      sweep_of(nodes), {timed_on({"a"}, 1), timed_on({"b"}, 2), timed_on({"c"}, 9), timed_on({"other"}, 50)});
  const auto& values = figures.at(0).nodes;
  EXPECT_EQ(keys_of(values), (Strings{"a", "b", "c"}));
  EXPECT_NEAR(values.at("a").others, 5.5, 1e-9);
  EXPECT_NEAR(values.at("c").others, 1.5, 1e-9);
}

TEST(NodeFigures, DoNotHoldABadPartnerAgainstANode) {
  const auto figures = node_figures(sweep_of({}), {timed_on({"good", "bad"}, 9), timed_on({"good", "third"}, 2)});
  EXPECT_NEAR(figures.at(0).nodes.at("good").value, 2, 1e-9);
  EXPECT_NEAR(figures.at(0).nodes.at("bad").value, 9, 1e-9);
}

TEST(LogExcerpt, ReadsNothingOutsideTheRun) {
  const auto run = fs::canonical(SOURCE_DIR "/results/sample");
  EXPECT_THAT(read_log_excerpt(run, "launches/0001-mpirun_1x2_cpu_bind=none.log", {}), HasSubstr("lines left out]"));
  for (const char* name : {"../../README.md", SOURCE_DIR "/README.md", "launches", "launches/lost.log"})
    EXPECT_EQ(read_log_excerpt(run, name, {}), "[This log is not in the run's folder]");
}

TEST(Recommendations, LeaveOutACellThatFailedOnlyAfterItRan) {
  auto run = RunFolder::open(SOURCE_DIR "/results/sample").read();
  EXPECT_TRUE(recommendations(run, judge_run(run)).empty())
      << "the cells that passed everything force NCCL through sockets";
  for (auto& launch : run.launches) {
    launch.axes["nccl_transport"] = "auto";
    launch.script.clear();
  }
  auto judged = judge_run(run);
  ASSERT_EQ(recommendations(run, judged).at(0).fastest.at(0), judged.cells.back().id);
  judged.cells.back().results.back().status = Status::fail;
  EXPECT_THAT(recommendations(run, judged).at(0).fastest, Not(testing::Contains(judged.cells.back().id)));
}

TEST(CauseGroups, KeepAnErrorOfTheRunThatACellOnlyExpects) {
  const auto finding = make_finding("hang", "No progress.");
  std::vector<CellRecord> cells{{.results = {{.suite = "mpi", .expected = true, .findings = {finding}}}}};
  const Findings of_run{finding};
  EXPECT_EQ(group_by_cause(cells, of_run).size(), 2);
  cells[0].results[0].expected = false;
  EXPECT_EQ(group_by_cause(cells, of_run).size(), 1);
}

TEST(Headline, ShowsWhatWasMeasuredWhenTheFirstBenchmarkWasNot) {
  const SuiteResult result{.status = Status::pass,
                           .points = {{.benchmark = "latency-intra", .skipped = "no room"},
                                      {.benchmark = "latency-inter", .time_us = 2, .bus_gb_per_s = 3}}};
  EXPECT_EQ(headline_of(result), "2.00 µs 3.00 GB/s");
}

TEST(Headline, MarksFiguresFromAThrottledGpu) {
  auto result = timed_on({}, 2).results.front();
  EXPECT_THAT(headline_of(result), Not(HasSubstr("GPU")));
  result.labels = {to_string(Label::throttled_gpu)};
  EXPECT_THAT(headline_of(result), testing::EndsWith("GB/s (throttled GPU)"));
}

}  // namespace
}  // namespace launchmatrix
