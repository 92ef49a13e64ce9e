#include "harness/baseline.hpp"

#include <fmt/format.h>

#include "harness/execution/turns.hpp"
#include "harness/sweep/run_sweep.hpp"
#include "results/nightly/night_file.hpp"
#include "support/error.hpp"

namespace launchmatrix {

std::string with_time_for_suspects(Clock::time_point stop_at,
                                   const std::function<std::string(Clock::time_point)>& run_part) {
  // Without that time, a night that is always short of it could never raise an alarm.
  auto stopped = run_part(stop_at - (stop_at - Clock::now()) / 5);
  return stopped == out_of_time && Clock::now() < stop_at ? run_part(stop_at) : stopped;
}

Baseline::Baseline(const std::string& asked, const fs::path& runs) : asked_(asked) {
  if (asked.empty() || asked == "history") return;
  if (edit_distance(asked, "history") <= 2 && !fs::exists(asked) && !fs::exists(runs / asked))
    throw InputError("--baseline: there is no run {}. {}", asked, suggest(asked, {"history"}));
  const auto folder =
      RunFolder::open(RunFolder::is_run(runs / asked) && !RunFolder::is_run(asked) ? runs / asked : fs::path(asked));
  if (night_of(folder.read()).readings.empty())
    throw InputError("{} cannot be a baseline: nothing ran in it.", folder.path().string());
  asked_ = folder.path();
}

const History& Baseline::history_before(const RunFolder& folder, const RunHeader& header) {
  if (history_) return *history_;
  const bool one_run = !asked_.empty() && asked_ != "history";
  auto folders = runs_in(folder.path().parent_path(), folder.path());
  std::erase_if(folders, [&](const RunFolder& other) { return other.path() == asked_; });
  history_ = read_history(folders, matrix_key(header.name, header.host_only));
  if (one_run) {
    // It may be of any matrix, and lie anywhere.
    night_ = history_->nights.size();
    history_->add(night_of(RunFolder::open(asked_).read()), fs::path(asked_).filename(), "");
  }
  return *history_;
}

std::vector<Cell> Baseline::stalest_first(std::vector<Cell> cells, const RunFolder& folder, const RunHeader& header) {
  std::map<std::string, std::string> last_measured;
  const History& history = history_before(folder, header);
  for (const auto& [id, suites] : history.cells) {
    auto& last = last_measured[std::string(without_nodes(id))];
    for (const auto& [suite, past] : suites) {
      for (const auto& ending : past.endings) last = std::max(last, history.nights[ending.night].started);
    }
  }
  std::ranges::stable_sort(cells, {}, [&](const Cell& cell) -> const std::string& { return last_measured[cell.id]; });
  return cells;
}

std::string Baseline::settle(const Running& running, std::string stopped) {
  settle_night(history_before(running.folder, running.run.header), night_, running.run, [&](const Strings& ids) {
    if (!stopped.empty() && stopped != out_of_time) return;
    fmt::print(stderr, "Measuring {} again\n", count_of(ids.size(), "cell"));
    if (auto again = run_again(running, ids); !again.empty()) stopped = std::move(again);
  });
  return stopped;
}

std::string Baseline::run_and_compare(const Running& running) {
  if (asked_.empty()) return run_rounds(running);
  history_before(running.folder, running.run.header);  // now, so that it does not take the suspects' time
  return with_time_for_suspects(running.venue.stop_at, [&](Clock::time_point finish_by) {
    running.run.header.nightly.compared = false;
    Running part = running;
    part.finish_by = finish_by;
    auto stopped = settle(running, run_rounds(part));
    if (!stopped.empty()) return stopped;
    // A pair that is slower than its baseline gives the sweep two more nodes to tell apart.
    const auto launches = running.run.launches.size();
    stopped = sweep_nodes(running);
    return running.run.launches.size() == launches ? stopped : settle(running, stopped);
  });
}

Nightly Baseline::compare(const RunFolder& folder, const Run& run) {
  const History& history = history_before(folder, run.header);
  auto nightly = compare_finished(history, night_.value(), run);
  nightly.baseline = asked_;
  return nightly;
}

}  // namespace launchmatrix
