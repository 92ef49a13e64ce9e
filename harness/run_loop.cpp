#include "harness/run_loop.hpp"

#include "harness/execution/venue.hpp"
#include "results/verdict.hpp"

namespace launchmatrix {
namespace {

/// More than any single doubt takes, for cells whose retries fail or are skipped.
constexpr int max_settling_rounds = 40;

/// Runs the sweep's rounds, if the run has one, until no node lacks a launch and no doubt is open.
std::string sweep_nodes(Run& run, LaunchDriver& driver) {
  if (!run.header.sweep.covers_nodes()) return "";
  SweepPlanner planner(driver.nodes());
  for (auto trials = planner.next_round(run); !trials.empty(); trials = planner.next_round(run)) {
    driver.store_header();
    if (auto stopped = driver.launch_trials(trials); !stopped.empty()) return stopped;
  }
  return "";
}

}  // namespace

std::string run_rounds(Run& run, LaunchDriver& driver) {
  Sweep& sweep = run.header.sweep;
  for (bool is_first = true;; is_first = false) {
    const auto start = Clock::now();
    const auto before = std::ssize(run.launches);
    auto stopped = sweep_nodes(run, driver);
    if (stopped.empty()) stopped = driver.launch_planned_cells();
    const bool launched = std::any_of(run.launches.begin() + before, run.launches.end(),
                                      [](const CellRecord& launch) { return !launch.logs.empty(); });
    if (sweep.duration_s > 0 && launched) sweep.burned_s += seconds_since(start);
    if (!stopped.empty()) return stopped;
    // A resumed run may have had nothing left of its last round.
    if (sweep.burned_s >= sweep.duration_s || (!launched && !is_first)) break;
    ++run.header.rounds;
    driver.store_header();
  }
  sweep.finished = true;
  return "";
}

std::string settle_doubts(Run& run, LaunchDriver& driver, const std::function<void()>& compare, std::string stopped) {
  compare();
  for (int round = 0; round < max_settling_rounds && (stopped.empty() || stopped == out_of_time); ++round) {
    const auto before = run.launches.size();
    const auto ids = judge_run(run).assessment.to_measure_again;
    auto ending = ids.empty() ? "" : driver.launch_again(ids);
    // A pair that is slower than its baseline gives the sweep two more nodes to tell apart.
    if (run.launches.size() == before && stopped.empty() && ending.empty()) ending = sweep_nodes(run, driver);
    if (!ending.empty()) stopped = std::move(ending);
    if (run.launches.size() == before) break;
    compare();
  }
  return stopped;
}

}  // namespace launchmatrix
