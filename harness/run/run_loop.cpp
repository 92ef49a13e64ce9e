#include "harness/run/run_loop.hpp"

#include "results/verdict/verdict.hpp"

namespace launchmatrix {
namespace {

/// Ends the retries of cells whose retries fail or are skipped. No single suspect needs this many rounds.
constexpr int max_settling_rounds = 40;

/// Runs the sweep's rounds, if the run has a sweep, until every node is covered and no suspect is open.
Stop sweep_nodes(Run& run, LaunchDriver& driver) {
  if (!run.header.sweep.covers_nodes()) return std::nullopt;
  SweepPlanner planner(driver.nodes());
  for (auto trials = planner.next_round(run); !trials.empty(); trials = planner.next_round(run)) {
    driver.store_header();
    if (auto stopped = driver.launch_sweep_round(trials); stopped) return stopped;
  }
  return std::nullopt;
}

}  // namespace

Stop run_rounds(Run& run, LaunchDriver& driver) {
  Sweep& sweep = run.header.sweep;
  for (bool is_first = true;; is_first = false) {
    const auto start = Clock::now();
    const auto before = std::ssize(run.launches);
    auto stopped = sweep_nodes(run, driver);
    if (!stopped) stopped = driver.launch_planned_cells();
    const bool launched =
        std::any_of(run.launches.begin() + before, run.launches.end(), std::mem_fn(&CellRecord::was_launched));
    if (sweep.duration_s > 0 && launched) sweep.burned_s += seconds_since(start);
    if (stopped) return stopped;
    // A resumed run may have had nothing left of its last round.
    if (sweep.burned_s >= sweep.duration_s || (!launched && !is_first)) break;
    if (launched) driver.pace(std::span(run.launches).subspan(before));
    ++run.header.rounds;
    driver.store_header();
  }
  sweep.finished = true;
  return std::nullopt;
}

Stop settle_doubts(Run& run, LaunchDriver& driver, const std::function<void()>& compare, Stop stopped) {
  compare();
  for (int round = 0; round < max_settling_rounds && (!stopped || is_out_of_time(stopped)); ++round) {
    const auto before = run.launches.size();
    const auto ids = judge_run(run).assessment.to_measure_again;
    auto ending = ids.empty() ? Stop() : driver.launch_again(ids);
    // A pair that is slower than its baseline makes both nodes suspects, so the sweep continues.
    if (run.launches.size() == before && !stopped && !ending) ending = sweep_nodes(run, driver);
    if (ending) stopped = std::move(ending);
    if (run.launches.size() == before) break;
    compare();
  }
  return stopped;
}

Stop with_time_for_suspects(Clock::time_point stop_at, const std::function<Stop(Clock::time_point)>& run_part) {
  // Reserve the last fifth of the time for retrying suspects, or a run that is always short of time could never alarm.
  auto stopped = run_part(stop_at - (stop_at - Clock::now()) / 5);
  return is_out_of_time(stopped) && Clock::now() < stop_at ? run_part(stop_at) : stopped;
}

}  // namespace launchmatrix
