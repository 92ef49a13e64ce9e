#include <gmock/gmock.h>

#include <random>

#include "results/compare/recommend.hpp"
#include "results/record/workload.hpp"
#include "results/reports/reports.hpp"
#include "results/store/rank_file.hpp"
#include "results/store/run_folder.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

/// Adds a cell with one round for each of `times_us`; a time of zero is a round that failed.
void add_timed_cell(Run& run, const std::string& launcher, int cores, const Samples& times_us,
                    const std::string& host = "n1") {
  run.header.planned.push_back(launcher);
  run.header.rounds = static_cast<int>(times_us.size());
  int round = 0;
  for (const double time : times_us) {
    run.launches.push_back(
        {.id = launcher,
         .round = ++round,
         .axes = {{"launcher", launcher}, {"tasks_per_node", "1"}, {"memory", "device"}, {"jobs", "none"}},
         .ranks = {{.host = host, .cpus = std::to_string(cores), .cores = cores}},
         .results = {
             {.suite = "nccl", .status = time > 0 ? Status::pass : Status::fail, .points = {{"allreduce", 8, time}}}}});
  }
}

Comparison compared(int mpirun_cores, const Samples& srun_us, const Samples& mpirun_us,
                    const std::string& mpirun_host = "n1") {
  launchmatrix::Run run;
  add_timed_cell(run, "srun", 4, srun_us);
  add_timed_cell(run, "mpirun", mpirun_cores, mpirun_us, mpirun_host);
  return compare_by(run, "launcher");
}

TEST(Compare, PutsAGapDownToOneCorePerRankAndNotToTheLauncher) {
  const auto comparison = compared(1, {60, 62, 61}, {8800, 8700, 9100});
  EXPECT_THAT(comparison.pairs.at(0).conclusion,
              testing::AllOf(testing::HasSubstr("144 times as long under mpirun"),
                             testing::HasSubstr("mpirun leaves each rank one core")));
  EXPECT_EQ(comparison.shapes.at(0).winners, Strings{"srun"});
}

TEST(Compare, CreditsTheLauncherOnlyWithTheSamePlacement) {
  EXPECT_THAT(compared(4, {60, 62, 61}, {90, 91, 93}).pairs.at(0).conclusion,
              testing::HasSubstr("due to the launcher itself"));
}

TEST(Compare, CallsNoiseATie) {
  const auto comparison = compared(4, {60, 75, 61}, {70, 59, 72});
  EXPECT_EQ(comparison.pairs.at(0).conclusion, "No difference is beyond noise.");
  EXPECT_EQ(comparison.shapes.at(0).winners.size(), 2U);
}

TEST(Compare, NeedsThreeLaunchesOnTheSameNodes) {
  EXPECT_EQ(compared(4, {60, 61}, {90, 91}).pairs.at(0).speeds.at(0).gap.evidence,
            SpeedGap::Evidence::too_few_launches);
  EXPECT_EQ(compared(4, {60, 62, 61}, {90, 91, 93}, "n2").pairs.at(0).speeds.at(0).gap.evidence,
            SpeedGap::Evidence::other_nodes);
}

TEST(Compare, PairsTheCellsOfASweepOnTheSameNodesOnly) {
  launchmatrix::Run run{{.sweep = {.each_node = true, .node_cells = {"srun", "mpirun"}}}};
  for (const char* node : {"n1", "n2"}) {
    for (const char* launcher : {"srun", "mpirun"}) {
      add_timed_cell(run, launcher, 4, {1}, node);
      run.launches.back().nodes = {node};
      run.header.planned.back() = run.launches.back().id = swept_id(launcher, {node});
    }
  }
  const auto comparison = compare_by(run, "launcher");
  Strings pairs;
  for (const auto& pair : comparison.pairs) pairs.push_back(pair.cells[0].id + " " + pair.cells[1].id);
  EXPECT_EQ(pairs, (Strings{"srun@n1 mpirun@n1", "srun@n2 mpirun@n2"}));
  EXPECT_TRUE(comparison.shapes.empty());
  EXPECT_TRUE(compare_by(run, "memory").pairs.empty());
}

TEST(Repeats, ShowTheRanksOfTheRoundThatFailedUnexpectedly) {
  const CellRecord expected{.ranks = {{.host = "n1"}}, .results = {{.status = Status::fail, .expected = true}}};
  const CellRecord unexpected{.ranks = {{.host = "n2"}}, .results = {{.status = Status::fail}}};
  EXPECT_EQ(merge_rounds({&expected, &unexpected}).ranks.at(0).host, "n2");
}

TEST(Repeats, ListAFewLogsWithThatOfTheFailedRoundFirst) {
  const CellRecord passed{.logs = {"good.log"}, .results = {{.status = Status::pass}}};
  const CellRecord failed{.logs = {"bad.log"},
                          .results = {{.status = Status::fail, .findings = {make_finding("hang", "")}}}};
  Rounds rounds(9, &passed);
  rounds.push_back(&failed);
  EXPECT_THAT(text_findings({merge_rounds(rounds)}, ".", false, {}),
              testing::ContainsRegex("Log: bad.log\n( +Log: good.log\n){3} +and 6 more\n$"));
}

TEST(Repeats, OfAnEvenNumberGiveTheWorseOfTheMiddleTwo) {
  const auto round = [](double value) {
    return CellRecord{.results = {{.status = Status::pass,
                                   .metrics = {{"rate", value, Better::higher}, {"time", value, Better::lower}}}}};
  };
  const auto one = round(1);
  const auto two = round(2);
  const auto metrics = merge_rounds({&one, &two}).results.at(0).metrics;
  EXPECT_EQ(std::pair(metrics.at(0).value, metrics.at(1).value), std::pair(1.0, 2.0));
}

TEST(Repeats, OneFailedRoundFailsTheCellAndIsNeverRecommended) {
  launchmatrix::Run run;
  add_timed_cell(run, "srun", 4, {1, 0, 1});
  add_timed_cell(run, "mpirun", 4, {5, 9, 7});
  const auto cells = cells_of(run);
  EXPECT_EQ(cells[0].results[0].labels, Strings{"flaky: passed 2 of 3 launches"});
  EXPECT_EQ(cells[1].results[0].points[0].time_us, 7);
  EXPECT_EQ(passing_by_shape(run).at(0).cells.at(0).front()->id, "mpirun");
  run.header.planned.emplace_back("never run");
  EXPECT_EQ(judge_run(run).verdict, Verdict::fail) << "a failure outranks an incomplete run";
}

TEST(Recommendations, LeaveOutWarningsAndSettingsThatOnlyATestWants) {
  CellRecord cell{.results = {{.status = Status::pass}}};
  EXPECT_TRUE(can_be_recommended(cell));
  EXPECT_FALSE(can_be_recommended({.axes = {{"nccl_transport", "network"}}, .results = cell.results}));
  EXPECT_FALSE(can_be_recommended({.script = "export NCCL_IB_DISABLE=1\n", .results = cell.results}));
  cell.results[0].findings = {make_finding("cpu-binding-one-core", "", Confidence::certain, Severity::warning)};
  EXPECT_FALSE(can_be_recommended(cell));
}

TEST(Verdict, CountsSizesThatDidNotFitAsASkip) {
  launchmatrix::Run run;
  add_timed_cell(run, "srun", 4, {1});
  run.launches[0].results[0].points.push_back(
      {.benchmark = "allreduce", .bytes = 16, .skipped = to_string(Skip::does_not_fit)});
  EXPECT_EQ(judge_run(run).tally.skipped, 1);
  run.header.no_skips = true;
  EXPECT_EQ(judge_run(run).verdict, Verdict::fail);
}

TEST(Statistics, TheIntervalHoldsTheMedianNineteenTimesInTwenty) {
  std::mt19937 random(1);
  std::exponential_distribution<double> skewed(1);
  for (const std::size_t count : {6, 9, 30, 2000}) {
    int held = 0;
    for (int trial = 0; trial < 400; ++trial) {
      Samples samples(count);
      for (double& sample : samples) sample = skewed(random);
      const auto [low, high] = median_interval(samples);
      held += low <= std::log(2) && std::log(2) <= high ? 1 : 0;
    }
    EXPECT_THAT(held, testing::AllOf(testing::Ge(370), testing::Le(396))) << count;
  }
}

TEST(RankRecordFile, IsReadUpToATornLineAndIsThenNeverClosed) {
  const std::string whole =
      "{\"rank\":3,\"suites\":{\"ipc\":{\"checks\":[\"a\"]}}}\n{\"suites\":{\"ipc\":{\"checks\":[\"b\"]}},\"closed\":"
      "true}\n";
  EXPECT_EQ(parse_rank_record(whole).suites["ipc"].checks, (Strings{"a", "b"}));
  EXPECT_TRUE(parse_rank_record(whole).closed);
  for (std::size_t cut = 0; cut < whole.size(); ++cut)
    EXPECT_FALSE(parse_rank_record(whole.substr(0, cut)).closed) << cut;
  EXPECT_FALSE(parse_rank_record("{\"rank\":\"three\",\"closed\":true}\n").closed);
}

TEST(SampleRun, FromARealGpuStillOpensWhole) {
  const auto folder = RunFolder::open(SOURCE_DIR "/results/sample");
  const auto run = folder.read();
  const auto cells = cells_of(run);
  const auto tally = judge_run(run).tally;
  EXPECT_EQ(std::tuple(judge_run(run).verdict, tally.passed, tally.expected), std::tuple(Verdict::pass, 14, 2));
  EXPECT_EQ(cells.back().ranks.at(1).mps, true);
  EXPECT_EQ(cells.back().ranks.at(1).gpus.at(0).compute_capability, "9.0");
  EXPECT_THAT(text_report({run, judge_run(run), folder, true}),
              testing::AllOf(testing::HasSubstr("Passed here instead, with nccl_transport: network"),
                             testing::HasSubstr("NET/Socket")));
  EXPECT_EQ(compare_by(run, "mps").shapes.at(0).winners, Strings{"on"});
}

TEST(SampleRun, IsWhatTheReadmeShows) {
  const auto run = RunFolder::open(SOURCE_DIR "/results/sample").read();
  EXPECT_THAT(read_file(SOURCE_DIR "/README.md"), testing::HasSubstr(text_grid(cells_of(run), run.header.suites)));
}

}  // namespace
}  // namespace launchmatrix
