#include "harness/execution/scheduler.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <future>
#include <list>
#include <set>

#include "harness/estimate.hpp"
#include "harness/execution/cell_runner.hpp"
#include "harness/execution/interrupt.hpp"
#include "harness/execution/progress.hpp"

namespace launchmatrix {
namespace {

struct Turn {
  std::size_t cell;
  int round;
  NodeIndices nodes;  ///< for a retry
};

struct RunningTurn {
  Turn turn;
  NodeIndices nodes;
  std::future<CellRecord> record;
  bool done = false;
};

class Scheduler {
 public:
  Scheduler(const Running& running, std::list<Turn> turns)
      : venue_(running.venue),
        matrix_(running.matrix),
        planner_(running.planner),
        cells_(running.cells),
        folder_(running.folder),
        run_(running.run),
        free_(venue_.site.allocation().nodes.size(), true),
        waiting_(std::move(turns)) {
    const auto first = planner_.place(cells_.front());
    progress_.emplace(waiting_.size(), first.steps.empty() ? 0
                                                           : estimate_cell(matrix_, first.steps).expected_s *
                                                                 static_cast<double>(waiting_.size()));
  }

  std::string run() {
    try {
      for (start_what_fits(); !running_.empty(); start_what_fits()) collect();
    } catch (...) {
      interrupt();  // the other cells' threads must end before we can
      throw;
    }
    return stopped_.empty() && !waiting_.empty() ? "nodes that it needs have a rank that cannot be killed" : stopped_;
  }

 private:
  /// Cells with the same key run on the same nodes, so that they can be compared: those that differ only in their
  /// launcher and, when there are rounds to tell noise by, all of one shape.
  std::string twins_key(const Cell& cell) const {
    const auto rest = cell.id.substr(cell.id.find('/') + 1);
    return run_.header.rounds > 1 ? rest.substr(0, rest.find('/')) : rest;
  }

  void start_what_fits() {
    for (auto turn = waiting_.begin(); turn != waiting_.end() && stopped_.empty() && has(free_, true);) {
      turn = try_start(*turn) ? waiting_.erase(turn) : std::next(turn);
    }
  }

  bool try_start(const Turn& turn) {
    const Cell& cell = cells_[turn.cell];
    const auto key = twins_key(cell);
    if (!turn.nodes.empty()) pinned_[key] = turn.nodes;
    auto nodes = planner_.choose_nodes(cell, [&](std::size_t i) { return has(pinned_[key], i) && !lost_.contains(i); });
    if (nodes.size() < planner_.node_count(cell))
      nodes = planner_.choose_nodes(cell, [&](std::size_t i) { return free_[i]; });
    const bool fits = nodes.size() >= planner_.node_count(cell);
    if (fits && !std::ranges::all_of(nodes, [&](std::size_t i) { return free_[i]; })) return false;

    const auto placed = fits ? planner_.place(cell, nodes) : planner_.place(cell);
    if (!placed.skip.empty()) {
      keep(turn, {.results = results_without_launch(matrix_.suites, placed.skip, {})});
      return true;
    }
    if (!fits) return false;
    if (seconds_from_now(longest_s_) >= venue_.stop_at) {
      stopped_ = "out of time";
      return false;
    }

    pinned_[key] = nodes;
    for (const auto i : nodes) free_[i] = false;
    auto name = fmt::format("{:04}-{}", turn.cell + 1, cell.id.substr(0, 160));
    std::ranges::replace_if(name, [](char letter) { return has(std::string_view("/:*"), letter); }, '_');
    if (turn.round > 1) name += fmt::format(".round{}", turn.round);
    progress_->running(cell.id);
    RunningTurn& running = running_.emplace_back(RunningTurn{turn, nodes});
    running.record = std::async(std::launch::async, [this, &running, steps = placed.steps, name] {
      const auto announce = [this](RunningTurn* ended) {
        const std::scoped_lock lock(mutex_);
        ended->done = true;
        wake_.notify_one();
      };
      const std::unique_ptr<RunningTurn, decltype(announce)> at_exit(&running, announce);
      return run_cell(venue_, matrix_, steps, name);
    });
    return true;
  }

  /// Waits for one running cell.
  void collect() {
    std::unique_lock lock(mutex_);
    auto ended = running_.end();
    while (!wake_.wait_for(lock, std::chrono::seconds(1), [&] {
      return (ended = std::ranges::find(running_, true, &RunningTurn::done)) != running_.end();
    })) {
      progress_->redraw();
    }
    lock.unlock();

    bool usable = true;
    try {
      auto record = ended->record.get();
      longest_s_ = std::max(longest_s_, passed_everything(record) ? record.wall_s : 0);
      for (const auto& result : record.results) usable = usable && !has_cause(result.findings, "unkillable-rank");
      for (const auto i : ended->nodes) record.nodes.push_back(venue_.site.allocation().nodes[i].name);
      keep(ended->turn, std::move(record));
      throw_if_interrupted();
    } catch (const Interrupted& reason) {
      stopped_ = reason.what();
    }
    for (const auto i : ended->nodes) {
      free_[i] = usable;
      if (!usable) lost_.insert(i);
    }
    running_.erase(ended);
  }

  void keep(const Turn& turn, CellRecord record) {
    const Cell& cell = cells_[turn.cell];
    record.id = cell.id;
    record.round = turn.round;
    record.retry = turn.round > run_.header.rounds;
    record.axes = cell.axes();
    for (auto& result : record.results) result.expected = is_expected(matrix_, cell, result);
    folder_.append_cell(record);
    progress_->finished(record);
    run_.launches.push_back(std::move(record));
  }

  const Venue& venue_;
  const Matrix& matrix_;
  const Planner& planner_;
  const std::vector<Cell>& cells_;
  const RunFolder& folder_;
  Run& run_;
  std::vector<bool> free_;
  std::set<std::size_t> lost_;
  std::map<std::string, NodeIndices> pinned_;
  std::list<Turn> waiting_;
  std::optional<Progress> progress_;
  double longest_s_ = 0;
  std::string stopped_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::list<RunningTurn> running_;  ///< last, so that its threads end before what they use
};

}  // namespace

std::string run_cells(const Running& running) {
  std::set<std::pair<std::string, int>> finished;
  for (const auto& launch : running.run.launches) finished.emplace(launch.id, launch.round);
  std::list<Turn> turns;
  // Round by round, so that the launches of cells that will be compared alternate.
  for (int round = 1; round <= running.run.header.rounds; ++round) {
    for (std::size_t i = 0; i < running.cells.size(); ++i) {
      if (!finished.contains({running.cells[i].id, round})) turns.push_back({i, round});
    }
  }
  return Scheduler(running, std::move(turns)).run();
}

std::string run_again(const Running& running, const Strings& ids) {
  const auto& nodes = running.venue.site.allocation().nodes;
  std::list<Turn> turns;
  for (const auto& rounds : rounds_by_cell(running.run)) {
    const CellRecord& last = *rounds.back();
    if (!has(ids, last.id)) continue;
    const auto cell = std::ranges::find(running.cells, last.id, &Cell::id) - running.cells.begin();
    auto& turn =
        turns.emplace_back(Turn{static_cast<std::size_t>(cell), std::max(last.round, running.run.header.rounds) + 1});
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (has(last.nodes, nodes[i].name)) turn.nodes.push_back(i);
    }
  }
  return Scheduler(running, std::move(turns)).run();
}

}  // namespace launchmatrix
