#include "harness/execution/scheduler.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <future>

#include "harness/estimate.hpp"
#include "harness/execution/cell_runner.hpp"
#include "harness/execution/interrupt.hpp"
#include "harness/execution/progress.hpp"
#include "results/launch_failure.hpp"

namespace launchmatrix {
namespace {

/// A launcher that refuses a launch does so at once. One that takes longer to start no rank was waiting for a node.
constexpr double stalled_start_s = 3;

struct RunningTurn {
  Turn turn;
  NodeIndices nodes;
  std::future<CellRecord> record;
  bool done = false;
};

bool stood_still(const CellRecord& launch) {
  const auto* failure = unexpected_failure(launch);
  return failure != nullptr &&
         (failure->cause == "hang" || (failed_to_start(launch) && launch.wall_s > stalled_start_s));
}

class Scheduler {
 public:
  Scheduler(const Running& running, std::list<Turn> turns, const std::set<std::size_t>& avoided)
      : venue_(running.venue),
        matrix_(running.matrix),
        planner_(running.planner),
        cells_(running.cells),
        folder_(running.folder),
        run_(running.run),
        finish_by_(std::min(running.finish_by, venue_.stop_at)),
        free_(venue_.site.allocation().nodes.size(), true),
        most_at_once_(room_for_launches(free_.size())),
        avoided_(avoided),
        waiting_(std::move(turns)) {
    for (const auto node : avoided_) free_[node] = false;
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

  bool is_swept(const Turn& turn) const { return turn.id != cells_[turn.cell].id; }

  void start_what_fits() {
    for (auto turn = waiting_.begin(); turn != waiting_.end() && stopped_.empty() && running_.size() < most_at_once_ &&
                                       (running_.empty() || taken_ + avoided_.size() < free_.size());) {
      turn = (is_swept(*turn) ? try_swept(*turn) : try_start(*turn)) ? waiting_.erase(turn) : std::next(turn);
    }
  }

  bool try_swept(const Turn& turn) {
    if (!std::ranges::all_of(turn.nodes, [&](std::size_t i) { return free_[i]; }))
      return std::ranges::any_of(turn.nodes, [&](std::size_t i) { return lost_.contains(i); });
    if (hung_.contains(turn.nodes)) return true;
    const auto placed = planner_.place_if_it_fits(cells_[turn.cell], turn.nodes);
    if (placed.skip.empty()) return start(turn, placed, turn.nodes);
    skip(turn, turn.nodes, placed);
    return true;
  }

  bool try_start(const Turn& turn) {
    const Cell& cell = cells_[turn.cell];
    const auto key = twins_key(cell);
    if (!turn.nodes.empty()) pinned_[key] = turn.nodes;
    auto nodes = planner_.choose_nodes(
        cell, [&](std::size_t i) { return has(pinned_[key], i) && !lost_.contains(i) && !avoided_.contains(i); });
    if (nodes.size() < planner_.node_count(cell))
      nodes = planner_.choose_nodes(cell, [&](std::size_t i) { return free_[i]; });
    const bool fits = nodes.size() >= planner_.node_count(cell);
    if (fits && !std::ranges::all_of(nodes, [&](std::size_t i) { return free_[i]; })) return false;

    auto placed = fits ? planner_.place(cell, nodes) : planner_.place(cell);
    const auto is_left = [&](std::size_t i) { return !avoided_.contains(i); };
    if (!fits && placed.skip.empty() && planner_.choose_nodes(cell, is_left).size() < planner_.node_count(cell))
      placed.skip = "its nodes are broken or hang";
    if (!placed.skip.empty()) {
      skip(turn, {}, placed);
      return true;
    }
    if (fits) pinned_[key] = nodes;
    return fits && start(turn, placed, nodes);
  }

  bool start(const Turn& turn, const PlacedCell& placed, const NodeIndices& nodes) {
    if (seconds_from_now(longest_s_) >= finish_by_) {
      stopped_ = out_of_time;
      return false;
    }

    for (const auto i : nodes) free_[i] = false;
    taken_ += nodes.size();
    auto name = fmt::format("{:04}-{}", turn.cell + 1, cells_[turn.cell].id.substr(0, is_swept(turn) ? 90 : 160));
    name += turn.id.substr(cells_[turn.cell].id.size(), 130);
    std::ranges::replace_if(name, [](char letter) { return has(std::string_view("/:*"), letter); }, '_');
    if (turn.round > 1) name += fmt::format(".round{}", turn.round);
    progress_->running(turn.id);
    auto steps = placed.steps;
    // Slurm holds all nodes of a step until each has confirmed its end, which a dead one never does.
    if (run_.header.sweep.covers_nodes() && venue_.site.allocation().is_slurm() && steps.size() == 1)
      steps.front().command.environment["SLURM_OVERLAP"] = "1";
    RunningTurn& running = running_.emplace_back(RunningTurn{turn, nodes});
    running.record = std::async(std::launch::async, [this, &running, steps, name] {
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
      if (stood_still(keep(ended->turn, ended->nodes, std::move(record)))) hung_.insert(ended->nodes);
      throw_if_interrupted();
    } catch (const Interrupted& reason) {
      stopped_ = reason.what();
    }
    for (const auto i : ended->nodes) {
      free_[i] = usable;
      if (!usable) lost_.insert(i);
    }
    if (usable) taken_ -= ended->nodes.size();
    running_.erase(ended);
  }

  void skip(const Turn& turn, const NodeIndices& nodes, const PlacedCell& placed) {
    keep(turn, nodes,
         {.too_large = placed.too_large, .results = results_without_launch(matrix_.suites, placed.skip, {})});
  }

  const CellRecord& keep(const Turn& turn, const NodeIndices& nodes, CellRecord record) {
    const Cell& cell = cells_[turn.cell];
    record.id = turn.id;
    for (const auto i : nodes) record.nodes.push_back(venue_.site.allocation().nodes[i].name);
    record.round = turn.round;
    record.retry = turn.retry;
    record.axes = cell.axes();
    for (auto& result : record.results) result.expected = is_expected(matrix_, cell, result);
    folder_.append_cell(record);
    progress_->finished(record);
    return run_.launches.emplace_back(std::move(record));
  }

  const Venue& venue_;
  const Matrix& matrix_;
  const Planner& planner_;
  const std::vector<Cell>& cells_;
  const RunFolder& folder_;
  Run& run_;
  Clock::time_point finish_by_;
  std::vector<bool> free_;
  std::size_t taken_ = 0;  ///< nodes that are in use or lost
  std::size_t most_at_once_;
  std::set<std::size_t> avoided_;
  std::set<std::size_t> lost_;
  std::set<NodeIndices> hung_;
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

std::string run_turns(const Running& running, std::list<Turn> turns, const std::set<std::size_t>& avoided) {
  return turns.empty() ? "" : Scheduler(running, std::move(turns), avoided).run();
}

}  // namespace launchmatrix
