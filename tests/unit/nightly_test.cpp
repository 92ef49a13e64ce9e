#include "results/verdict/nightly/nightly.hpp"

#include <gmock/gmock.h>

#include "harness/run/run_loop.hpp"
#include "results/verdict/nightly/night.hpp"
#include "results/verdict/nightly/trends.hpp"
#include "results/verdict/verdict.hpp"
#include "tests/unit/simulated_site.hpp"

namespace launchmatrix {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using ChangeKind = Change::Kind;

SimulatedSite site_after(int nights, std::size_t series, double noise) {
  SimulatedSite site(1, series, noise, noise);
  for (int night = 0; night < nights; ++night) site.night(false);
  return site;
}

TEST(Alarms, AreNotHiddenByAnEarlierStep) {
  for (const bool accepted : {true, false}) {
    for (int nights = 1; nights <= (accepted ? 12 : 2); ++nights) {
      auto site = site_after(nights, 1, 0.01);
      for (const double level : {2.0, 4.0}) {
        site.slow_down(0, level);
        site.night(false);
        if (!accepted) break;
        site.accept_last_night();
        for (int night = 1; night < nights; ++night) site.night(false);
      }
      site.slow_down(0, accepted ? 8 : 4);
      EXPECT_THAT(site.night(), ElementsAre(0)) << nights << " nights on each level, accepted: " << accepted;
    }
  }
}

TEST(Student, HasThePublishedValues) {
  EXPECT_NEAR(t_quantile(0.025, 1), 12.706, 1e-3);
  EXPECT_NEAR(t_quantile(0.025, 4), 2.776, 1e-3);
  EXPECT_NEAR(t_quantile(0.0005, 29), 3.659, 1e-3);
}

// benchmarks/alarms.cpp measures the same with 1,000 series over thousands of nights.
TEST(Alarms, AreRareOnUnchangedNights) {
  int alarms = 0;
  for (unsigned seed = 1; seed <= 8; ++seed) {
    SimulatedSite site(seed, 10, 0.01, 0.05);
    for (int night = 0; night < 50; ++night) alarms += site.night().empty() ? 0 : 1;
  }
  EXPECT_LE(alarms, 4);
}

TEST(Alarms, CatchStepsAndDriftsAfterThirtyNights) {
  const auto site = site_after(30, 100, 0.01);
  EXPECT_GE(share_caught(site, 100, {1.08}), 0.95);
  EXPECT_GE(share_caught(site, 100, {1.05, 1.05, 1.05}), 0.95);
  EXPECT_GE(share_caught(site, 100, drift_to(0.08)), 0.95);
}

TEST(Alarms, CatchADriftThatBeginsOnTheFirstNight) {
  EXPECT_GE(share_caught(site_after(1, 20, 0.01), 20, drift_to(0.13)), 0.9);
}

TEST(Alarms, GoOnUntilTheSlowerNightIsAcceptedAndThenCatchTheNextStep) {
  auto site = site_after(12, 1, 0.01);
  site.slow_down(0, 1.2);
  for (int night = 0; night < 60; ++night) ASSERT_THAT(site.night(), ElementsAre(0)) << night;
  site.accept_last_night();
  EXPECT_THAT(site.night(), IsEmpty());
  site.slow_down(0, 1.2 * 1.08);
  EXPECT_THAT(site.night(), ElementsAre(0));
  site.slow_down(0, 1.2);
  EXPECT_THAT(site.night(), IsEmpty()) << "a fix ends the alarm at once";
}

TEST(Budget, KeepsItsLastFifthForSuspectsAndThenGivesCellsWhatIsLeft) {
  const auto hours_given = [](double budget_h, const Stop& stopped) {
    const auto stop_at = seconds_from_now(3600 * budget_h);
    std::vector<long> hours;
    const auto run_part = [&](Clock::time_point finish_by) {
      hours.push_back(std::chrono::round<std::chrono::hours>(finish_by - Clock::now()).count());
      return hours.size() == 1 ? stopped : Stop();
    };
    const auto ending = with_time_for_suspects(stop_at, run_part);
    return std::pair(std::string(ending ? ending->what() : ""), hours);
  };
  EXPECT_THAT(hours_given(100, Interrupted::out_of_time()), testing::Pair("", ElementsAre(80, 100)));
  EXPECT_THAT(hours_given(100, {}), testing::Pair("", ElementsAre(80)));
  EXPECT_THAT(hours_given(100, Interrupted("interrupted")), testing::Pair("interrupted", ElementsAre(80)));
  EXPECT_THAT(hours_given(0, Interrupted::out_of_time()), testing::Pair("out of time", ElementsAre(0)));
}

/// One cell with one figure; a time of zero is a failure.
CellRecord night_cell(double time_us, const std::string& id = "a") {
  SuiteResult result{.suite = "mpi", .status = Status::pass, .points = {{"latency", 8, time_us}}};
  if (time_us == 0) result = {.suite = "mpi", .findings = {make_finding("hang", "")}};
  return {
      .id = id,
      .nodes = {"n1"},
      .axes = {{"launcher", "srun"}, {"nodes", "1"}, {"tasks_per_node", "1"}, {"memory", "device"}, {"jobs", "none"}},
      .ranks = {{.host = "n1", .cores = 4, .gpus = {{.uuid = "u", .name = "H100"}}, .gpu = "u"}},
      .results = {result}};
}

class Nights : public testing::Test {
 protected:
  static launchmatrix::Run run_of(const std::vector<CellRecord>& cells) {
    launchmatrix::Run run{{.name = "m", .matrix_file = "m.yaml", .suites = {"mpi"}, .nodes = {{.name = "n1"}}}, cells};
    for (const auto& cell : cells) run.header.planned.push_back(cell.id);
    return run;
  }

  void SetUp() override {
    for (const double time : {10.0, 10.1, 9.9, 10.0, 10.1, 9.9})
      past(run_of({night_cell(time), night_cell(time, "b")}));
  }
  void past(const launchmatrix::Run& run) { history_.add(night_of(run), std::to_string(history_.nights.size())); }

  /// The kinds of change, when cells that are measured again take `retries_us` in turn.
  std::vector<ChangeKind> kinds(launchmatrix::Run run, Samples retries_us = {}) {
    SimulatedDriver(run, [&](const SweepLaunch& trial) -> std::optional<CellRecord> {
      if (retries_us.empty()) return std::nullopt;
      auto cell = night_cell(retries_us.front(), trial.cell);
      retries_us.erase(retries_us.begin());
      return cell;
    }).run_all(&history_);
    last_ = run;
    judged_ = judge_run(run);
    nightly_ = run.header.nightly;
    std::vector<ChangeKind> found;
    found.reserve(nightly_.changes.size());
    for (const auto& change : nightly_.changes) found.push_back(change.kind);
    return found;
  }
  static launchmatrix::Run with_a(const CellRecord& cell) { return run_of({cell, night_cell(10, "b")}); }

  History history_;
  launchmatrix::Run last_;
  JudgedRun judged_;
  Nightly nightly_;
};

TEST_F(Nights, RaiseNoAlarmOverAFewNanoseconds) {
  history_ = {};
  for (int night = 0; night < 6; ++night) past(with_a(night_cell(0.012)));
  EXPECT_THAT(kinds(with_a(night_cell(0.02)), {0.02, 0.02}), IsEmpty());
  EXPECT_THAT(kinds(with_a(night_cell(0.1)), {0.1, 0.1}), ElementsAre(ChangeKind::slower));
}

TEST_F(Nights, GiveALargeChangeAsAMultiple) {
  kinds(with_a(night_cell(1170)), {1170, 1170});
  EXPECT_THAT(judged_.cells.at(0).results.at(0).findings.at(0).evidence, testing::HasSubstr("10.0 µs (117 times)"));
}

TEST_F(Nights, AlarmOnlyIfEveryRetryIsSlowToo) {
  EXPECT_THAT(kinds(with_a(night_cell(20)), {21, 22}), ElementsAre(ChangeKind::slower));
  EXPECT_EQ(judged_.verdict, Verdict::fail);
  EXPECT_EQ(judged_.cells.at(0).results.at(0).findings.at(0).evidence,
            "latency 8B: 20.0 µs against 10.0 µs (+100.0%) on n1, at best in 3 launches.");
  EXPECT_THAT(kinds(with_a(night_cell(20)), {10, 10}), ElementsAre(ChangeKind::spike));
  EXPECT_EQ(judged_.verdict, Verdict::pass);
  EXPECT_EQ(nightly_.changes.at(0).detail, "20.0 µs against 10.0 µs (+100.0%) on n1, in 1 of 3 launches");
  EXPECT_THAT(kinds(with_a(night_cell(5))), ElementsAre(ChangeKind::faster));
}

TEST_F(Nights, AlarmIfASlowdownComesAndGoes) {
  EXPECT_THAT(kinds(with_a(night_cell(50)), {50, 10, 50, 50, 10, 50, 50, 10}), ElementsAre(ChangeKind::intermittent));
  EXPECT_EQ(judged_.verdict, Verdict::fail);
  past(last_);
  EXPECT_THAT(kinds(with_a(night_cell(10)), {50, 50, 10, 50, 50}), ElementsAre(ChangeKind::intermittent))
      << "one good launch does not end it";
  EXPECT_THAT(kinds(with_a(night_cell(10)), Samples(8, 10)), IsEmpty());
}

TEST_F(Nights, AlarmIfOneLaunchIsSlowOnMostNights) {
  std::vector<Verdict> verdicts;
  for (int night = 0; night < 5; ++night) {
    kinds(with_a(night_cell(50)), Samples(8, 10));
    verdicts.push_back(judged_.verdict);
    past(last_);
  }
  EXPECT_EQ(verdicts.front(), Verdict::pass);
  EXPECT_EQ(verdicts.back(), Verdict::fail);
}

TEST_F(Nights, AlarmAgainstTheRecentLevelAfterSlowFirstNights) {
  history_ = {};
  for (const double time :
       {16.6, 16.4, 16.6, 16.9, 16.6, 10.0, 9.9, 10.0, 10.1, 10.0, 9.9, 10.0, 10.0, 10.1, 10.0, 9.9, 10.0})
    past(with_a(night_cell(time)));
  for (int night = 0; night < 8; ++night) {
    ASSERT_THAT(kinds(with_a(night_cell(16.1)), {16.1, 16.1}), ElementsAre(ChangeKind::slower)) << night;
    past(last_);
  }
  EXPECT_THAT(nightly_.changes.at(0).detail, testing::HasSubstr("against 10.0 µs on the last nights"));
}

TEST_F(Nights, TakeTheSameHostOrGpuForTheSameMachineWhateverItIsCalled) {
  for (const bool same_host : {true, false}) {
    auto run = with_a(night_cell(50));
    Rank& rank = run.launches[0].ranks[0];
    rank.gpu = same_host ? "another" : "u";
    rank.gpus = {{.uuid = rank.gpu, .name = "NVIDIA H100 80GB"}};
    run.launches[0].nodes = {same_host ? "n1" : "n2"};
    EXPECT_THAT(kinds(run, {50, 50}), ElementsAre(ChangeKind::slower)) << same_host;
  }
}

TEST_F(Nights, StillCompareTheOldSizesWhenOneIsAdded) {
  auto wider = night_cell(10);
  wider.results[0].points.push_back({"latency", 16, 12});
  EXPECT_THAT(kinds(with_a(wider)), ElementsAre(ChangeKind::not_compared));
  EXPECT_EQ(judged_.verdict, Verdict::pass);
  past(last_);
  wider.results[0].points[0].time_us = 11.5;
  EXPECT_THAT(kinds(with_a(wider)), ElementsAre(ChangeKind::suspect));
  EXPECT_EQ(nightly_.changes.at(0).figure, "latency 8B");
}

TEST_F(Nights, DoNotPassWhileNoNightIsFitToBeABaseline) {
  history_ = {};
  auto busy = night_cell(10);
  busy.results[0].labels = {to_string(Label::busy_gpu)};
  past(with_a(busy));
  EXPECT_THAT(kinds(with_a(busy)), ElementsAre(ChangeKind::no_baseline));
  EXPECT_EQ(judged_.verdict, Verdict::incomplete);
}

TEST_F(Nights, DoNotPassASuspectThatCouldNotBeMeasuredAgain) {
  EXPECT_THAT(kinds(with_a(night_cell(20))), ElementsAre(ChangeKind::suspect));
  EXPECT_EQ(judged_.verdict, Verdict::incomplete);
}

TEST_F(Nights, DoNotPassARunThatWasNeverCompared) {
  auto run = with_a(night_cell(10));
  run.header.nightly.baseline = "history";
  EXPECT_EQ(judge_run(run).verdict, Verdict::incomplete);
}

TEST_F(Nights, ShowAPassOnARetryAsFlakyAndTheNextPassAsFixed) {
  EXPECT_THAT(kinds(with_a(night_cell(0)), {10}), ElementsAre(ChangeKind::newly_fails));
  EXPECT_TRUE(judged_.cells.at(0).results.at(0).flaky);
  EXPECT_EQ(judged_.verdict, Verdict::fail);
  past(with_a(night_cell(0)));
  EXPECT_THAT(kinds(with_a(night_cell(0))), ElementsAre(ChangeKind::still_fails));
  EXPECT_THAT(kinds(with_a(night_cell(10))), ElementsAre(ChangeKind::fixed));
}

TEST_F(Nights, MeasureANewlyMissedLimitAgain) {
  auto run = with_a(night_cell(10.2));
  run.header.limits = {
      {.kind = LimitKind::max_latency, .bound = 10.15, .suite = "mpi", .figures = {"latency"}, .sizes = {8}}};
  EXPECT_THAT(kinds(run, {10, 10}), IsEmpty());
  EXPECT_THAT(kinds(run, {10, 10.2}), ElementsAre(ChangeKind::newly_fails));
  EXPECT_EQ(nightly_.changes.at(0).cause, "below-limit");
}

TEST_F(Nights, DoNotPassWithoutACellOfTheBaseline) {
  EXPECT_THAT(kinds(run_of({night_cell(10)})), ElementsAre(ChangeKind::missing));
  EXPECT_EQ(judged_.verdict, Verdict::incomplete);
  auto skipped = night_cell(10);
  skipped.results = {{.suite = "mpi", .status = Status::skip, .reason = "there is no mpirun"}};
  EXPECT_THAT(kinds(with_a(skipped)), ElementsAre(ChangeKind::missing));
  skipped.too_large = true;
  EXPECT_THAT(kinds(with_a(skipped)), ElementsAre(ChangeKind::missing));
  auto shrunk = night_cell(10);
  shrunk.results[0].points.clear();
  EXPECT_THAT(kinds(with_a(shrunk)), ElementsAre(ChangeKind::missing));
}

TEST_F(Nights, CompareOnlyLikeWithLike) {
  auto run = with_a(night_cell(20));
  run.launches[0].nodes = {"n2"};
  run.launches[0].ranks = {{.host = "n2", .cores = 4, .gpus = {{.uuid = "v", .name = "A100"}}, .gpu = "v"}};
  EXPECT_THAT(kinds(run), ElementsAre(ChangeKind::no_baseline));
  EXPECT_EQ(judged_.verdict, Verdict::incomplete) << "the other cell says nothing of this one";
  past(run);
  EXPECT_THAT(kinds(run), IsEmpty()) << "from its second night on, the other hardware has a baseline";
  run.header.nodes[0].shared = true;
  EXPECT_THAT(kinds(run), ElementsAre(ChangeKind::no_baseline));
  EXPECT_EQ(judged_.verdict, Verdict::incomplete) << "a shared node is other hardware than a whole one";
}

TEST_F(Nights, DoNotPassAnotherPlacementOnTheSameNodesUntilItIsAccepted) {
  auto crowded = night_cell(20);
  crowded.ranks.push_back(crowded.ranks[0]);
  EXPECT_THAT(kinds(with_a(crowded)), ElementsAre(ChangeKind::missing));
  auto bound = night_cell(20);
  bound.ranks[0].cores = 1;
  past(with_a(bound));
  EXPECT_THAT(kinds(with_a(bound)), ElementsAre(ChangeKind::missing));
  history_.nights.back().accepted.whole = "now";
  EXPECT_THAT(kinds(with_a(bound)), IsEmpty());
  EXPECT_THAT(kinds(with_a(night_cell(10))), ElementsAre(ChangeKind::missing)) << "the old one is no longer right";
  history_.nights.front().accepted.whole = "then";
  EXPECT_THAT(kinds(with_a(night_cell(10))), IsEmpty()) << "unless it was accepted too";
}

TEST_F(Nights, KeepRunsByHandOutOfABaselineThatIsInUse) {
  auto compared = with_a(night_cell(10));
  compared.header.nightly.compared = true;
  past(compared);
  for (int night = 0; night < 5; ++night) past(with_a(night_cell(20)));
  EXPECT_THAT(kinds(with_a(night_cell(20)), {20, 20}), ElementsAre(ChangeKind::slower));
}

TEST_F(Nights, UseRetriesThatAreThereAlready) {
  auto run = with_a(night_cell(20));
  for (int retry = 0; retry < 2; ++retry) run.launches.emplace_back(night_cell(20)).retry = true;
  EXPECT_THAT(kinds(run), ElementsAre(ChangeKind::slower));
}

TEST_F(Nights, TakeTonightsScatterForNoiseWhileTheyAreFew) {
  history_ = {};
  past(with_a(night_cell(10)));
  EXPECT_THAT(kinds(with_a(night_cell(15)), {13.4, 14}), ElementsAre(ChangeKind::suspect));
  EXPECT_EQ(judged_.verdict, Verdict::incomplete);
  EXPECT_THAT(kinds(with_a(night_cell(90)), {30, 50}), ElementsAre(ChangeKind::suspect));
  EXPECT_THAT(kinds(with_a(night_cell(13.5)), {13.4, 13.5}), ElementsAre(ChangeKind::slower));
}

TEST_F(Nights, LeaveASlowdownOnASharedNodeUnproven) {
  const auto shared = [](double time) {
    auto run = with_a(night_cell(time));
    run.header.nodes[0].shared = true;
    return run;
  };
  past(shared(10));
  EXPECT_THAT(kinds(shared(20), {20, 20}), ElementsAre(ChangeKind::slower));
  EXPECT_EQ(judged_.verdict, Verdict::incomplete);
  EXPECT_EQ(judged_.cells.at(0).results.at(0).findings.at(0).severity, Severity::warning);
}

TEST_F(Nights, KeepABusyGpuOutOfTheBaseline) {
  auto busy = night_cell(20);
  busy.results[0].labels = {to_string(Label::busy_gpu)};
  for (int night = 0; night < 20; ++night) past(with_a(busy));
  EXPECT_THAT(kinds(with_a(night_cell(20)), {20, 20}), ElementsAre(ChangeKind::slower));
}

TEST_F(Nights, NameTheLastRunBeforeEachChangeOfSoftware) {
  auto run = with_a(night_cell(10));
  run.header.stacks = {{.name = "default", .modules = {"gcc/12", "cuda/12.4"}, .software = {{"nccl", "2.21"}}}};
  past(run);
  history_.nights.back().accepted.whole = "now";
  run.header.stacks[0].software["nccl"] = "2.28";
  past(run);
  run.header.stacks[0].modules[1] = "cuda/13.0";
  run.header.nodes.push_back({.name = "n2"});
  kinds(run);
  Strings said;
  for (const auto& change : nightly_.setup_changes) said.push_back(change.text() + " after " + change.last_before);
  EXPECT_THAT(said, ElementsAre("modules: cuda/12.4 to cuda/13.0 after 7", "nodes: n2 is new after 7",
                                "nccl: 2.21 to 2.28 after 6"));
}

TEST_F(Nights, AreReadTheSameWithAndWithoutTheirSummaryFile) {
  const auto runs = fs::path(testing::TempDir()) / ("nights-" + random_token());
  for (int night = 0; night < 12; ++night) {
    auto run = with_a(night_cell(10 + night));
    run.launches[0].results[0].metrics = {{"ns\tper day", 2.5, Better::higher}};
    const auto folder = RunFolder::create(runs);
    folder.write_header(run.header);
    folder.append_cell(run.launches[0]);
    if (night % 2 == 0) store_night(folder, night_of(run));
    if (night == 2) fs::resize_file(folder.path() / "night.tsv", 70);
    if (night == 3) write_file(folder.path() / "run.json", "{");
  }
  const auto trends = read_trends(RunFolder::open(runs));
  EXPECT_THAT(trends.series.at(0).values,
              testing::Pointwise(testing::FloatNear(1e-3), {10, 11, 12, 14, 15, 16, 17, 18, 19, 20, 21}));
  EXPECT_EQ(trends.series.at(1).name, "ns per day");
  EXPECT_THAT(trends.series.at(1).values, testing::Each(testing::FloatNear(2.5, 1e-3)));
  fs::remove_all(runs);
}

}  // namespace
}  // namespace launchmatrix
