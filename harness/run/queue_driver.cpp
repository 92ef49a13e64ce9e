#include <fmt/format.h>

#include "harness/run/burn_in_pace.hpp"
#include "harness/run/launch_queue.hpp"
#include "results/verdict/verdict.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

/// Hands launches to the queue. Outside a sweep's rounds, it avoids the nodes that the sweep has given up.
class QueueDriver final : public LaunchDriver {
 public:
  explicit QueueDriver(const RunState& state)
      : state_(state), indices_(indices_by_name(state.context.site.allocation())), used_(use_so_far()) {}

  Strings nodes() const override { return keys_of(indices_); }

  Stop launch_sweep_round(const std::vector<SweepLaunch>& trials) override {
    std::unordered_map<std::string_view, std::size_t> cells;
    for (const auto& cell : state_.cells) cells.emplace(cell.id, cells.size());
    std::list<QueuedLaunch> queue;
    for (const auto& trial : trials) {
      auto& queued = queue.emplace_back(QueuedLaunch{.cell = cells.at(trial.cell),
                                                     .id = swept_id(trial.cell, trial.nodes),
                                                     .round = trial.round,
                                                     .retry = trial.retry});
      for (const auto& name : trial.nodes) queued.nodes.push_back(indices_.at(name));
    }
    queue.sort([](const QueuedLaunch& first, const QueuedLaunch& second) { return first.cell < second.cell; });
    return run_queue(state_, std::move(queue));
  }

  Stop launch_planned_cells() override {
    const RunHeader& header = state_.run.header;
    const auto finished = finished_rounds(state_.run);
    std::list<QueuedLaunch> queue;
    // Round by round, so that the launches of cells that will be compared alternate.
    for (int round = 1; round <= header.rounds; ++round) {
      for (std::size_t i = 0; i < state_.cells.size(); ++i) {
        const auto& id = state_.cells[i].id;
        if (!finished.contains({id, round}) && !header.sweep.sweeps(id)) queue.push_back({i, id, round});
      }
    }
    return queue.empty() ? Stop() : run_queue(state_, std::move(queue), given_up_nodes());
  }

  Stop launch_again(const std::set<std::string>& ids) override {
    fmt::print(stderr, "Measuring {} again\n", count_of(ids.size(), "cell"));
    const RunHeader& header = state_.run.header;
    const auto given_up = given_up_nodes();
    std::list<QueuedLaunch> queue;
    for (const auto& rounds : rounds_by_cell(state_.run)) {
      const CellRecord& last = *rounds.back();
      if (!ids.contains(last.id)) continue;
      const auto swept = header.sweep.cell_of(last.id);
      const auto cell = std::ranges::find(state_.cells, swept.empty() ? last.id : swept, &Cell::id);
      QueuedLaunch queued{static_cast<std::size_t>(cell - state_.cells.begin()), last.id,
                          std::max(last.round, header.rounds) + 1, true};
      for (const auto& name : last.nodes) {
        if (indices_.contains(name) && !given_up.contains(indices_.at(name))) queued.nodes.push_back(indices_.at(name));
      }
      if (queued.nodes.size() == last.nodes.size()) queue.push_back(std::move(queued));
    }
    return run_queue(state_, std::move(queue), given_up);
  }

  void store_header() override { state_.folder.write_header(state_.run.header); }

  /// Lengthens or shortens the launches by as much as their round must be.
  void pace(std::span<const CellRecord> round) override {
    const auto before = std::exchange(used_, use_so_far());
    const RunUse last{used_.seconds - before.seconds, used_.steps - before.steps,
                      used_.record_bytes - before.record_bytes};
    const double wanted_s = next_round_seconds(state_.run.header.sweep.duration_s,
                                               state_.context.site.allocation().step_limit, used_, last);
    Samples lengths;
    for (const auto& launch : round) {
      if (!launch.retry &&
          std::ranges::any_of(launch.results, [](const auto& result) { return !result.points.empty(); }))
        lengths.push_back(launch.wall_s);
    }
    // Only the worker's timings can be repeated within a launch.
    if (lengths.empty()) return;
    double& sustain_s = state_.memory->sustain_s;
    sustain_s = std::max(sustain_s + median(lengths) * (wanted_s / last.seconds - 1), 0.0);
  }

 private:
  RunUse use_so_far() const {
    return {state_.run.header.sweep.burned_s, static_cast<double>(*state_.context.starts),
            static_cast<double>(fs::file_size(state_.folder.cells_file())), state_.run.header.rounds};
  }

  std::set<std::size_t> given_up_nodes() const {
    if (!state_.run.header.sweep.covers_nodes()) return {};
    const auto sweep = judge_run(state_.run).sweep;
    std::set<std::size_t> lost;
    for (const auto node : sweep.lost) {
      if (const auto found = indices_.find(sweep.nodes[node].name); found != indices_.end()) lost.insert(found->second);
    }
    return lost;
  }

  RunState state_;
  std::map<std::string, std::size_t> indices_;  ///< of the allocation's nodes, by name
  RunUse used_;                                 ///< when the last round ended
};

}  // namespace

Stop complete_run(const RunState& state, const std::function<void()>& compare) {
  QueueDriver driver(state);
  const auto run_until = [&](Clock::time_point finish_by) {
    state.run.header.nightly.compared = false;
    RunState limited = state;
    limited.finish_by = finish_by;
    QueueDriver limited_driver(limited);
    return settle_doubts(state.run, driver, compare, run_rounds(state.run, limited_driver));
  };
  const auto stop_at = state.context.stop_at;
  return state.run.header.nightly.baseline.empty() ? run_until(stop_at) : with_time_for_suspects(stop_at, run_until);
}

}  // namespace launchmatrix
