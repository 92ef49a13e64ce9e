#include "harness/run/launch_queue.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <future>

#include "harness/plan/estimate.hpp"
#include "harness/run/progress.hpp"
#include "results/record/cell.hpp"

namespace launchmatrix {
namespace {

/// A launcher refuses a launch at once. If it takes longer than this and starts no rank, it was waiting for a node.
constexpr double stalled_start_s = 3;

struct ActiveLaunch {
  QueuedLaunch queued;
  NodeIndices nodes;
  std::future<CellRecord> record;
  bool done = false;
};

bool hung_or_stalled(const CellRecord& launch) {
  const auto* failure = unexpected_failure(launch);
  return failure != nullptr &&
         (failure->cause == CauseId("hang") || (failed_to_start(launch) && launch.wall_s > stalled_start_s));
}

/// Whether a node may have died under `launch`, so that Slurm still holds the resources of its partners.
bool may_have_lost_a_node(const CellRecord& launch) {
  const auto* failure = unexpected_failure(launch);
  return failure != nullptr && launch.nodes.size() > 1 &&
         (failure->cause == CauseId("crash") || failure->cause == CauseId("job-cancelled"));
}

class LaunchQueue {
 public:
  LaunchQueue(const RunState& state, std::list<QueuedLaunch> queue, const std::set<std::size_t>& avoided)
      : state_(state),
        free_(state_.context.site.allocation().nodes.size(), true),
        max_at_once_(room_for_launches(free_.size())),
        avoided_(avoided),
        waiting_(std::move(queue)) {
    for (const auto node : avoided_) free_[node] = false;
    const auto first = state_.planner.plan(state_.cells.front());
    progress_.emplace(waiting_.size(), first.steps.empty() ? 0
                                                           : estimate_cell(state_.matrix, first.steps).expected_s *
                                                                 static_cast<double>(waiting_.size()));
  }

  Stop run() {
    try {
      for (start_what_fits(); !running_.empty(); start_what_fits()) collect();
    } catch (...) {
      interrupt();  // the other cells' threads must end before the queue is destroyed
      throw;
    }
    return !stopped_ && !waiting_.empty() ? Interrupted("nodes that it needs have a rank that cannot be killed")
                                          : stopped_;
  }

 private:
  /// Cells with the same key run on the same nodes, so that they can be compared. With one round, these are the cells
  /// that differ only in their launcher. With several rounds, they are all cells with the same node and task counts.
  std::string pinning_key(const Cell& cell) const {
    const auto rest = cell.id.substr(cell.id.find('/') + 1);
    return state_.run.header.rounds > 1 ? rest.substr(0, rest.find('/')) : rest;
  }

  bool is_swept(const QueuedLaunch& queued) const { return queued.id != state_.cells[queued.cell].id; }

  void start_what_fits() {
    for (auto queued = waiting_.begin(); queued != waiting_.end() && !stopped_ && running_.size() < max_at_once_ &&
                                         (running_.empty() || taken_ + avoided_.size() < free_.size());) {
      queued =
          (is_swept(*queued) ? try_swept(*queued) : try_start(*queued)) ? waiting_.erase(queued) : std::next(queued);
    }
  }

  bool try_swept(const QueuedLaunch& queued) {
    if (!std::ranges::all_of(queued.nodes, [&](std::size_t i) { return free_[i]; }))
      return std::ranges::any_of(queued.nodes, [&](std::size_t i) { return lost_.contains(i); });
    if (hung_.contains(queued.nodes)) return true;
    const auto planned = state_.planner.plan_if_it_fits(state_.cells[queued.cell], queued.nodes);
    if (planned.skip.empty()) return start(queued, planned, queued.nodes);
    skip(queued, queued.nodes, planned);
    return true;
  }

  bool try_start(const QueuedLaunch& queued) {
    const Cell& cell = state_.cells[queued.cell];
    const auto key = pinning_key(cell);
    if (!queued.nodes.empty()) pinned_[key] = queued.nodes;
    auto nodes = state_.planner.choose_nodes(
        cell, [&](std::size_t i) { return has(pinned_[key], i) && !lost_.contains(i) && !avoided_.contains(i); });
    if (nodes.size() < state_.planner.node_count(cell))
      nodes = state_.planner.choose_nodes(cell, [&](std::size_t i) { return free_[i]; });
    const bool fits = nodes.size() >= state_.planner.node_count(cell);
    if (fits && !std::ranges::all_of(nodes, [&](std::size_t i) { return free_[i]; })) return false;

    auto planned = fits ? state_.planner.plan(cell, nodes) : state_.planner.plan(cell);
    const auto is_left = [&](std::size_t i) { return !avoided_.contains(i); };
    if (!fits && planned.skip.empty() &&
        state_.planner.choose_nodes(cell, is_left).size() < state_.planner.node_count(cell))
      planned.skip = "its nodes are broken or hang";
    if (!planned.skip.empty()) {
      skip(queued, {}, planned);
      return true;
    }
    if (fits) pinned_[key] = nodes;
    return fits && start(queued, planned, nodes);
  }

  bool start(const QueuedLaunch& queued, const PlannedCell& planned, const NodeIndices& nodes) {
    if (seconds_from_now(longest_s_) >= std::min(state_.finish_by, state_.context.stop_at)) {
      stopped_ = Interrupted::out_of_time();
      return false;
    }

    for (const auto i : nodes) free_[i] = false;
    taken_ += nodes.size();
    // The id and the node names are cut so that the launch's file names stay within 255 bytes.
    auto name =
        fmt::format("{:04}-{}", queued.cell + 1, state_.cells[queued.cell].id.substr(0, is_swept(queued) ? 90 : 160));
    name += queued.id.substr(state_.cells[queued.cell].id.size(), 130);
    std::ranges::replace_if(name, [](char letter) { return has(std::string_view("/:*"), letter); }, '_');
    if (queued.round > 1) name += fmt::format(".round{}", queued.round);
    progress_->running(queued.id);
    auto steps = planned.steps;
    if (steps.size() == 1) {
      if (std::ranges::any_of(nodes, [&](std::size_t node) { return state_.memory->held.contains(node); }))
        allow_overlap(state_.context.site.allocation(), steps.front().command);
      steps.front().sustain_s = state_.memory->sustain_s;
    }
    ActiveLaunch& running = running_.emplace_back(ActiveLaunch{queued, nodes});
    running.record = std::async(std::launch::async, [this, &running, steps, name] {
      const auto announce = [this](ActiveLaunch* ended) {
        const std::scoped_lock lock(mutex_);
        ended->done = true;
        wake_.notify_one();
      };
      const std::unique_ptr<ActiveLaunch, decltype(announce)> at_exit(&running, announce);
      return state_.launch(state_.context, state_.matrix, steps, name);
    });
    return true;
  }

  /// Waits for one running cell.
  void collect() {
    std::unique_lock lock(mutex_);
    auto ended = running_.end();
    while (!wake_.wait_for(lock, std::chrono::seconds(1), [&] {
      return (ended = std::ranges::find(running_, true, &ActiveLaunch::done)) != running_.end();
    })) {
      progress_->redraw();
    }
    lock.unlock();

    bool usable = true;
    try {
      auto record = ended->record.get();
      longest_s_ = std::max(longest_s_, passed_everything(record) ? record.wall_s : 0);
      for (const auto& result : record.results) usable = usable && !has_cause(result.findings, "unkillable-rank");
      const auto& kept = keep(ended->queued, ended->nodes, std::move(record));
      if (hung_or_stalled(kept)) hung_.insert(ended->nodes);
      if (hung_or_stalled(kept) || may_have_lost_a_node(kept))
        state_.memory->held.insert(ended->nodes.begin(), ended->nodes.end());
      throw_if_interrupted();
    } catch (const Interrupted& reason) {
      stopped_ = reason;
    }
    for (const auto i : ended->nodes) {
      free_[i] = usable;
      if (!usable) lost_.insert(i);
    }
    if (usable) taken_ -= ended->nodes.size();
    running_.erase(ended);
  }

  void skip(const QueuedLaunch& queued, const NodeIndices& nodes, const PlannedCell& planned) {
    keep(queued, nodes,
         {.too_large = planned.too_large, .results = results_without_launch(state_.matrix.suites, planned.skip, {})});
  }

  const CellRecord& keep(const QueuedLaunch& queued, const NodeIndices& nodes, CellRecord record) {
    const Cell& cell = state_.cells[queued.cell];
    record.id = queued.id;
    for (const auto i : nodes) record.nodes.push_back(state_.context.site.allocation().nodes[i].name);
    record.round = queued.round;
    record.retry = queued.retry;
    record.axes = cell.axes();
    for (auto& result : record.results) result.expected = is_expected(state_.matrix, cell, result);
    if (state_.run.header.sweep.duration_s > 0 && record.round > 1 && unexpected_failure(record) == nullptr)
      state_.folder.delete_files_of(record);
    state_.folder.append_cell(record);
    progress_->finished(record);
    return state_.run.launches.emplace_back(std::move(record));
  }

  const RunState& state_;
  std::vector<bool> free_;
  std::size_t taken_ = 0;  ///< nodes that are in use or lost
  std::size_t max_at_once_;
  std::set<std::size_t> avoided_;
  std::set<std::size_t> lost_;
  std::set<NodeIndices> hung_;
  std::map<std::string, NodeIndices> pinned_;
  std::list<QueuedLaunch> waiting_;
  std::optional<Progress> progress_;
  double longest_s_ = 0;
  Stop stopped_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::list<ActiveLaunch> running_;  ///< last, so that its threads end before the other members
};

}  // namespace

Stop run_queue(const RunState& state, std::list<QueuedLaunch> queue, const std::set<std::size_t>& avoided) {
  return queue.empty() ? Stop() : LaunchQueue(state, std::move(queue), avoided).run();
}

}  // namespace launchmatrix
