#include "harness/run/baseline.hpp"

#include "results/verdict/nightly/history.hpp"
#include "results/verdict/nightly/night.hpp"
#include "support/error.hpp"

namespace launchmatrix {

Baseline::Baseline(const std::string& asked, const fs::path& runs)
    : asked_(asked), was_emptied_(asked == "history" && was_emptied(runs)) {
  if (asked.empty() || asked == "history") return;
  constexpr std::size_t max_typo_distance = 2;
  if (edit_distance(asked, "history") <= max_typo_distance && !fs::exists(asked) && !fs::exists(runs / asked))
    throw InputError("--baseline: there is no run {}. {}", asked, suggest(asked, {"history"}));
  const auto folder =
      RunFolder::open(RunFolder::is_run(runs / asked) && !RunFolder::is_run(asked) ? runs / asked : fs::path(asked));
  if (night_of(folder.read()).entries.empty())
    throw InputError("{} cannot be a baseline: nothing ran in it.", folder.path().string());
  asked_ = folder.path();
}

const History& Baseline::history_before(const RunFolder& folder, const RunHeader& header) {
  if (history_) return *history_;
  const bool one_run = !asked_.empty() && asked_ != "history";
  // Runs that claim a later start count too, since a clock may be wrong.
  auto folders = runs_in(folder.path().parent_path());
  std::erase_if(folders,
                [&](const RunFolder& other) { return other.path() == asked_ || other.path() == folder.path(); });
  history_ = read_history(folders, matrix_key(header.name, header.host_only));
  if (asked_ == "history") note_renamed_matrix(folders, folder, header, *history_);
  if (one_run) {
    // The named run may be of another matrix, and outside the runs folder.
    night_ = history_->nights.size();
    history_->add(night_of(RunFolder::open(asked_).read()), fs::path(asked_).filename());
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

std::function<void()> Baseline::comparison_for(const RunFolder& folder, Run& run) {
  if (asked_.empty()) return [] {};
  const History& history = history_before(folder, run.header);
  if (was_emptied_) run.header.nightly.baseline_start = start_of_deleted_runs;
  return [&] { compare_night(history, night_, run); };
}

Nightly Baseline::compare(const RunFolder& folder, const Run& run) {
  const History& history = history_before(folder, run.header);
  auto nightly = compare_finished(history, night_, run);
  nightly.baseline = asked_;
  return nightly;
}

}  // namespace launchmatrix
