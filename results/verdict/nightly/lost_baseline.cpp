#include <fmt/format.h>

#include <ranges>

#include "results/verdict/nightly/history.hpp"
#include "results/verdict/nightly/night.hpp"

namespace launchmatrix {
namespace {

/// Whether `other` ran most of the same cells, from the same file, from one with the same text, or from one that is
/// gone.
bool ran_same_matrix(const RunFolder& other, const RunFolder& own, const RunHeader& header) try {
  const auto theirs = other.read_header();
  if (theirs.host_only != header.host_only || theirs.matrix_file.empty() || theirs.nightly.baseline.empty())
    return false;
  const auto cells_in = [](const RunHeader& each) {
    std::set<std::string_view> cells(each.sweep.node_cells.begin(), each.sweep.node_cells.end());
    cells.insert(each.sweep.pair_cells.begin(), each.sweep.pair_cells.end());
    for (const auto& id : each.planned) cells.insert(without_nodes(id));
    return cells;
  };
  const auto own_cells = cells_in(header);
  const auto shared =
      std::ranges::count_if(cells_in(theirs), [&](std::string_view id) { return own_cells.contains(id); });
  return 2 * shared > std::ssize(own_cells) &&
         std::ranges::find_first_of(header.suites, theirs.suites) != header.suites.end() &&
         (theirs.matrix_file == header.matrix_file || !fs::exists(theirs.matrix_file) ||
          read_file(other.matrix_file()) == read_file(own.matrix_file()));
} catch (const std::exception&) {
  return false;  // too little of the run is left to tell
}

}  // namespace

bool was_emptied(const fs::path& runs) { return fs::is_symlink(runs / "latest") && runs_in(runs).empty(); }

void note_renamed_matrix(const std::vector<RunFolder>& folders, const RunFolder& own, const RunHeader& header,
                         History& history) {
  if (!history.nights.empty() && !history.nights[history.first_night()].accepted.whole.empty()) return;
  const auto matrix = matrix_key(header.name, header.host_only);
  std::map<std::string, const RunFolder*> ended;
  bool has_begun = false;
  for (const auto& folder : folders) {
    const auto name = label_of(folder).matrix;
    has_begun = has_begun || name == matrix;
    if (has_begun) {
      ended.erase(name);
    } else {
      ended[name] = &folder;
    }
  }
  for (const auto& [name, last] : ended) {
    if (ran_same_matrix(*last, own, header))
      history.losses.push_back(
          fmt::format("This matrix ran here as \"{}\" before. Give it that `name` to keep its history.", name));
  }
}

void follow_baseline_start(const History& history, const std::string& started, Nightly& nightly) {
  const auto& nights = history.nights;
  nightly.losses = history.losses;
  std::string known = nightly.baseline_start == start_of_deleted_runs && nights.empty() ? start_of_deleted_runs : "";
  for (const auto& night : nights) known = night.baseline_start.empty() ? known : night.baseline_start;
  const PastNight* first = nights.empty() ? nullptr : &nights[history.first_night()];
  // Start times are stored in whole seconds.
  const bool is_replaced =
      first != nullptr && !first->accepted.whole.empty() && first->accepted.whole >= known.substr(0, known.find('Z'));
  if (known.empty() || is_replaced || std::ranges::contains(nights, known, &PastNight::started)) {
    nightly.baseline_start = first == nullptr ? started : first->started;
    return;
  }
  nightly.baseline_start = known;
  nightly.losses.push_back(known == start_of_deleted_runs
                               ? "All earlier runs were deleted."
                               : fmt::format("The baseline began with the run of {}, which is gone.", known));
}

}  // namespace launchmatrix
