#pragma once

#include "harness/run/run_loop.hpp"
#include "results/verdict/nightly/nightly.hpp"

namespace launchmatrix {

/// Stands in for the launchers and the hardware. What to launch, and what it means, is decided by the product.
class SimulatedDriver : public LaunchDriver {
 public:
  /// `launch` gives the ranks and results of a trial, or nothing if there is no time left for it.
  using Launcher = std::function<std::optional<CellRecord>(const SweepLaunch&)>;

  SimulatedDriver(Run& run, Launcher launch) : run_(run), launch_(std::move(launch)) {}

  /// As `launchmatrix run` does, with a baseline if there is a `history`.
  void run_all(const History* history = nullptr) {
    run_.header.nightly.baseline = history != nullptr ? "history" : "";
    const auto compare = [&] {
      if (history != nullptr) compare_night(*history, std::nullopt, run_);
    };
    settle_doubts(run_, *this, compare, run_rounds(run_, *this));
  }

  Strings nodes() const override {
    Strings names;
    for (const auto& node : run_.header.nodes) names.push_back(node.name);
    return names;
  }

  Stop launch_sweep_round(const std::vector<SweepLaunch>& trials) override {
    for (const auto& trial : trials) add(swept_id(trial.cell, trial.nodes), trial);
    return std::nullopt;
  }

  Stop launch_planned_cells() override {
    std::vector<SweepLaunch> trials;
    const auto finished = finished_rounds(run_);
    for (int round = 1; round <= run_.header.rounds; ++round) {
      for (const auto& id : run_.header.planned) {
        if (run_.header.sweep.cell_of(id).empty() && !finished.contains({id, round}))
          trials.push_back({id, nodes(), round});
      }
    }
    for (const auto& trial : trials) add(trial.cell, trial);
    return std::nullopt;
  }

  Stop launch_again(const std::set<std::string>& ids) override {
    std::vector<std::pair<std::string, SweepLaunch>> trials;
    const auto launches = launches_by_id(run_);
    for (const auto& id : ids) {
      const CellRecord& last = *launches.at(id).back();
      trials.emplace_back(id, SweepLaunch{std::string(without_nodes(id)), last.nodes,
                                          std::max(last.round, run_.header.rounds) + 1, true});
    }
    for (const auto& [id, trial] : trials) add(id, trial);
    return std::nullopt;
  }

  void store_header() override {}

 private:
  void add(const std::string& id, const SweepLaunch& trial) {
    auto launch = launch_(trial);
    if (!launch) return;
    std::tie(launch->id, launch->nodes, launch->round, launch->retry) =
        std::tie(id, trial.nodes, trial.round, trial.retry);
    run_.launches.push_back(std::move(*launch));
  }

  Run& run_;
  Launcher launch_;
};

}  // namespace launchmatrix
