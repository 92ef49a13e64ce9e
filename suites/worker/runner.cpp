#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <list>

#include "results/record/cell.hpp"
#include "suites/worker/platform.hpp"
#include "suites/worker/sampler.hpp"
#include "suites/worker/sustained_point.hpp"

namespace launchmatrix {
namespace {

class SilentReporter : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

/// One suite, from its first check to its last timing.
class SuiteRun {
 public:
  SuiteRun(Context& context, const Platform& platform, std::string name, const Shape& shape, double sustain_s)
      : context_(context), platform_(platform), name_(std::move(name)), shape_(shape), sustain_s_(sustain_s) {}

  const std::string& name() const { return name_; }
  bool failed() const { return error_.has_value(); }

  void check(const std::string& check) {
    if (failed()) GTEST_SKIP() << "an earlier check failed";
    attempt(
        "check " + check,
        [&] {
          suite().check(check);
          context_.recorder.passed(check);
        },
        check == host_check ? Phase::host_control : Phase::check);
    if (failed()) ADD_FAILURE() << *error_;
  }

  /// Runs the timings and ends the suite, once.
  void finish() {
    if (std::exchange(finished_, true)) return;
    if (!failed()) run_timings();
    attempt("clean-up", [&] {
      if (suite_) suite_->close();
      suite_.reset();
      context_.device.synchronize();  // a sticky error must end the launch here, not fail the next suite
    });
    if (context_.job_barrier.gave_up()) context_.recorder.label(to_string(Label::jobs_apart));
    // Record this before the barrier, so that a faster rank's crash in the next suite cannot prevent it.
    context_.recorder.finished_suite();
    context_.world.barrier();
  }

 private:
  Suite& suite() {
    if (suite_) return *suite_;

    context_.world.together([&] {
      if (platform_.suites.contains(name_) && (context_.uses_gpus || runs_on_host(name_))) return;
      throw Failure(
          fmt::format("this worker has no {} suite for {} memory", name_, context_.uses_gpus ? "device" : "host"),
          "not-built-in");
    });
    suite_ = platform_.suites.at(name_)(context_);
    return *suite_;
  }

  void attempt(const std::string& activity, const std::function<void()>& work, Phase phase = Phase::other) {
    // Later passes are one activity, so that the record does not grow with each.
    context_.recorder.enter(name_, points_.empty() ? activity : "repeated benchmarks", phase);
    try {
      work();
    } catch (const Abandoned& agreed) {
      error_ = agreed.what();
    } catch (const std::exception& error) {
      context_.recorder.fatal(error);
    }
  }

  void start_timing(const Series& series, std::size_t bytes) {
    if (failed()) return;
    attempt(fmt::format("benchmark {} at {}", series.name, format_size(bytes)), [&] {
      context_.job_barrier.set_point(name_, series.name, bytes);
      samplers_.emplace_back(
          context_, [=, this] { return suite().measurement(series, bytes / sizeof(Word)); }, series, bytes);
    });
  }

  void report_timing(benchmark::State& state) {
    Point point{.skipped = error_.value_or("")};
    if (!points_.empty()) {
      point = points_.front().point();
      points_.pop_front();
      if (context_.world.rank() == 0) context_.recorder.measured(point);
    }
    while (state.KeepRunning()) state.SetIterationTime(point.time_us / 1e6);
    state.counters["GB/s"] = point.gb_per_s;
    state.counters["bus GB/s"] = point.bus_gb_per_s;
    state.counters["samples"] = point.samples;
    if (!point.skipped.empty()) state.SkipWithError(point.skipped.c_str());
  }

  /// Calls `body` for each point that Google Benchmark's flags select. The library only selects and prints: the ranks
  /// must agree on every count, so Sampler measures.
  template <class Body>
  void for_each_point(benchmark::BenchmarkReporter& reporter, const Body& body) {
    for (const auto& series : planned_series(name_, shape_, context_.workload)) {
      for (const auto bytes : context_.workload.sizes) {
        benchmark::RegisterBenchmark(fmt::format("{}/{}/{}", name_, series.name, bytes).c_str(), body, series, bytes)
            ->Iterations(1)
            ->UseManualTime()
            ->Unit(benchmark::kMicrosecond);
      }
    }
    static std::ostream nowhere(nullptr);
    reporter.SetErrorStream(&nowhere);  // the CPU banner, and the complaint about a suite without timings
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
  }

  /// Times and verifies every point once.
  void run_pass() {
    SilentReporter silent;
    for_each_point(silent, [this](benchmark::State& state, const Series& series, std::size_t bytes) {
      while (state.KeepRunning()) start_timing(series, bytes);
    });
    attempt("benchmarks", [&] { Sampler::finish_interleaved(samplers_); });
    for (const auto& sampler : samplers_) {
      if (!failed()) attempt("verification of " + sampler.name(), [&] { sampler.verify_fresh_data(); });
    }
    const bool is_first = points_.empty();
    for (auto point = points_.begin(); const auto& sampler : std::exchange(samplers_, {})) {
      if (is_first) {
        points_.emplace_back(sampler.point());
      } else if (!failed()) {
        point++->add(sampler.point());
      }
    }
  }

  void run_timings() {
    const auto start = Clock::now();
    run_pass();
    while (sustain_s_ > 0 && !points_.empty() && !failed() && !context_.world.any(seconds_since(start) >= sustain_s_))
      run_pass();
    SilentReporter silent;
    for_each_point(context_.world.rank() == 0 ? *benchmark::CreateDefaultDisplayReporter() : silent,
                   [this](benchmark::State& state, const Series&, std::size_t) { report_timing(state); });
  }

  Context& context_;
  const Platform& platform_;
  std::string name_;
  Shape shape_;
  double sustain_s_;
  std::unique_ptr<Suite> suite_;
  std::list<Sampler> samplers_;
  std::list<SustainedPoint> points_;  ///< of the passes so far
  std::optional<std::string> error_;
  bool finished_ = false;
};

class CheckTest : public testing::Test {
 public:
  CheckTest(SuiteRun& run, std::string check) : run_(run), check_(std::move(check)) {}
  void TestBody() override { run_.check(check_); }

 private:
  SuiteRun& run_;
  std::string check_;
};

/// Times each suite right after its checks, so that a crash in a later suite cannot lose the timings.
class TimingsAfterChecks : public testing::EmptyTestEventListener {
 public:
  explicit TimingsAfterChecks(std::list<SuiteRun>& runs) : runs_(runs) {}
  void OnTestSuiteEnd(const testing::TestSuite& suite) override {
    std::ranges::find(runs_, std::string(suite.name()), &SuiteRun::name)->finish();
  }

 private:
  std::list<SuiteRun>& runs_;
};

}  // namespace

bool run_suites(Context& context, const Platform& platform, double sustain_s) {
  Shape shape{.nodes = static_cast<int>(context.world.nodes().size()), .uses_gpus = context.uses_gpus};
  for (const auto& node : context.world.nodes()) {
    shape.max_ranks_on_a_node = std::max(shape.max_ranks_on_a_node, static_cast<int>(node.size()));
  }

  const auto timed_suites = std::ranges::count_if(context.workload.suites, [&](const auto& name) {
    return !planned_series(name, shape, context.workload).empty();
  });
  std::list<SuiteRun> runs;
  for (const auto& name : suite_names()) {
    if (!has(context.workload.suites, name)) continue;
    auto& run =
        runs.emplace_back(context, platform, name, shape, sustain_s / std::max(static_cast<double>(timed_suites), 1.0));
    for (const auto& check : planned_checks(name, shape)) {
      // A hyphen would start the negative part of a --gtest_filter.
      testing::RegisterTest(name.c_str(), replace_all(check, "-", "_").c_str(), nullptr, nullptr, __FILE__, __LINE__,
                            [&run, check]() -> testing::Test* { return new CheckTest(run, check); });
    }
  }

  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  if (context.world.rank() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new TimingsAfterChecks(runs));
  const bool checks_passed = RUN_ALL_TESTS() == 0;
  for (auto& run : runs) run.finish();  // suites whose checks were all filtered out
  return checks_passed && std::ranges::none_of(runs, &SuiteRun::failed);
}

}  // namespace launchmatrix
