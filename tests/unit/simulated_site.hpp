#pragma once

#include <cmath>
#include <random>

#include "tests/unit/simulated_driver.hpp"

namespace launchmatrix {

/// A site whose figures are drawn at random, and judged night by night as a real one's are.
class SimulatedSite {
 public:
  /// Each series has a night-to-night noise between the two given, which all launches of a night share.
  SimulatedSite(unsigned seed, std::size_t series, double min_noise, double max_noise)
      : random_(seed), slowdown_(series, 1) {
    std::uniform_real_distribution noise(min_noise, max_noise);
    for (std::size_t i = 0; i < series; ++i) noise_.push_back(noise(random_));
  }

  void slow_down(std::size_t series, double factor) { slowdown_[series] = factor; }
  void accept_last_night() {
    history_.nights.back().accepted.whole = std::to_string(1'000'000 + history_.nights.size());
  }

  /// Runs a night, and gives the series that kept it from passing. Unless it is `judged`, nothing is measured again.
  std::vector<std::size_t> night(bool judged = true) {
    Samples levels;
    for (std::size_t i = 0; i < noise_.size(); ++i) levels.push_back(slowdown_[i] * (1 + noise_[i] * normal_(random_)));
    Run run;
    for (std::size_t first = 0; first < levels.size(); first += series_in_a_cell)
      run.header.planned.push_back(std::to_string(first));
    SimulatedDriver(run, [&](const SweepLaunch& trial) {
      return launch(trial.cell, levels);
    }).run_all(judged ? &history_ : nullptr);
    std::vector<std::size_t> alarms;
    for (const auto& change : run.header.nightly.changes) {
      if (change.is_alarm() || change.kind == Change::Kind::suspect) alarms.push_back(std::stoul(change.figure));
    }
    history_.add(night_of(run), "");
    return alarms;
  }

 private:
  static constexpr std::size_t series_in_a_cell = 10;

  /// One figure in a hundred has a spike of 10% to 100%.
  CellRecord launch(const std::string& id, const Samples& levels) {
    SuiteResult result{.suite = "program", .status = Status::pass};
    for (auto i = std::stoul(id); i < std::min(levels.size(), std::stoul(id) + series_in_a_cell); ++i) {
      const double spike = uniform_(random_) < 0.01 ? 1.1 + 0.9 * uniform_(random_) : 1;
      result.metrics.push_back({std::to_string(i), levels[i] * spike, Better::lower});
    }
    return {.results = {result}};
  }

  std::mt19937 random_;
  std::normal_distribution<> normal_;
  std::uniform_real_distribution<> uniform_;
  Samples noise_;
  Samples slowdown_;
  History history_;
};

/// The share of the first `changed` series that have raised an alarm by the last of the nights with these `factors`.
inline double share_caught(SimulatedSite site, std::size_t changed, const Samples& factors) {
  std::vector<bool> caught(changed);
  for (const double factor : factors) {
    for (std::size_t i = 0; i < changed; ++i) site.slow_down(i, factor);
    for (const auto i : site.night()) {
      if (i < changed) caught[i] = true;
    }
  }
  return static_cast<double>(std::ranges::count(caught, true)) / static_cast<double>(changed);
}

/// Half a percent more each night, up to `total`.
inline Samples drift_to(double total) {
  Samples factors;
  for (int night = 1; night <= std::lround(total / 0.005); ++night) factors.push_back(1 + 0.005 * night);
  return factors;
}

}  // namespace launchmatrix
