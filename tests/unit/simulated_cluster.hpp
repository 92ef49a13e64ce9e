#pragma once

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "results/verdict/verdict.hpp"
#include "support/host_list.hpp"
#include "tests/unit/simulated_driver.hpp"

namespace launchmatrix {

/// Nodes that each give three figures, to be swept.
struct SimulatedCluster {
  SimulatedCluster(int count, bool each_node, bool pairs, unsigned seed = 1) : random(seed) {
    run.header.sweep = {.each_node = each_node, .pairs = pairs};
    if (each_node) run.header.sweep.node_cells = {"one"};
    if (pairs) run.header.sweep.pair_cells = {"two"};
    for (int i = 1; i <= count; ++i) {
      present.push_back(fmt::format("n{}", i));
      run.header.nodes.push_back({.name = present.back(), .cpus = 8});
    }
  }

  CellRecord launch(const SweepLaunch& trial) {
    SuiteResult result{.suite = "mpi", .status = Status::pass};
    double factor = trial.round > 1 ? later_factor : 1;
    auto parts = trial.nodes;
    if (parts.size() == 2) parts.push_back(join(trial.nodes, "+"));
    for (const auto& part : parts) {
      if (slow.contains(part) && is_slow_in(trial.round)) factor = std::max(factor, slow.at(part));
      if (failing.contains(part))
        result = {.suite = "mpi",
                  .status = Status::fail,
                  .findings = {make_finding(CauseId::stored(failing.at(part)), "planted")}};
    }
    if (std::bernoulli_distribution(spike_share)(random)) factor *= 1.4;
    if (has(lucky_rounds[trial.nodes.front()], trial.round)) factor /= 5;
    for (const std::size_t bytes : {1U << 3U, 1U << 16U, 1U << 24U}) {
      const double time_us = (20 + static_cast<double>(bytes) / 1e4) * factor;
      // With one figure, a slow node has only one chance to be found.
      if (one_figure && !result.points.empty()) break;
      result.points.push_back({"latency", bytes, time_us * std::exp(std::normal_distribution(0.0, noise)(random))});
    }
    return {.id = swept_id(trial.cell, trial.nodes),
            .round = trial.round,
            .retry = trial.retry,
            .nodes = trial.nodes,
            .axes = {{"nodes", std::to_string(trial.nodes.size())}},
            .logs = {"log"},
            .ranks = std::vector<Rank>(has_cause(result.findings, "launch-failed") ? 0 : 1),
            .results = {result}};
  }

  /// Gives the number of rounds.
  int sweep(int killed_after = 1000) {
    SweepPlanner planner(present);
    for (int rounds = 0; rounds < killed_after; ++rounds) {
      const auto trials = planner.next_round(run);
      run.header.sweep.finished = trials.empty();
      if (trials.empty()) return rounds;
      for (const auto& trial : trials) run.launches.push_back(launch(trial));
    }
    return killed_after;
  }

  /// As a whole run does.
  void run_all(const History* history = nullptr) {
    SimulatedDriver(run, [this](const SweepLaunch& trial) { return launch(trial); }).run_all(history);
  }

  /// "fail n[1,3]; untested n2", or nothing if all passed.
  std::string outcome() const {
    std::map<std::string, Strings> nodes;
    const auto judged = judge_run(run);
    for (const auto& verdict : judged.assessment.node_verdicts)
      nodes[to_string(verdict.status)].push_back(verdict.node);
    nodes.erase("pass");
    Strings parts;
    for (const auto& [status, names] : nodes) parts.push_back(status + " " + format_host_list(names));
    return join(parts, "; ");
  }

  Strings remarks() const { return judge_run(run).assessment.remarks; }
  Verdict verdict() const { return judge_run(run).verdict; }

  Run run;
  Strings present;
  std::mt19937 random;
  double noise = 0.03;
  double spike_share = 0;
  bool one_figure = false;
  double later_factor = 1;
  std::function<bool(int)> is_slow_in = [](int /*round*/) { return true; };
  std::map<std::string, std::vector<int>> lucky_rounds;  ///< by node; it is five times as fast in them
  std::map<std::string, double> slow;                    ///< by node or "n1+n2"
  std::map<std::string, std::string> failing;            ///< the same, with the cause
};

}  // namespace launchmatrix
