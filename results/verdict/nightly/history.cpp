#include "results/verdict/nightly/history.hpp"

#include <fmt/format.h>

#include <set>

#include "results/verdict/nightly/night.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
namespace {

Strings entries_missing_from(const std::string& other, const std::string& list) {
  const auto others = split(other, ',');
  const std::set known(others.begin(), others.end());
  auto entries = split(list, ',');
  std::erase_if(entries, [&](const std::string& entry) { return known.contains(entry); });
  return entries;
}

/// Run folders are named for the time, as in 20270131-235959.
bool is_named_like_run(std::string_view name) {
  return name.size() >= 15 && name[8] == '-' && parse_int(name.substr(0, 8)) && parse_int(name.substr(9, 6));
}

}  // namespace

const PastSeries* PastSuite::find(const HardwareKey& hardware, const std::string& name, Figure::Kind kind) const {
  const auto found = indices.find(std::tie(name, kind, hardware));
  return found == indices.end() ? nullptr : &series[found->second];
}

HardwareKey PastSuite::known_hardware(const NightResult& entry) const {
  std::set<Strings> known;
  for (const auto& machine : entry.machines) {
    if (const auto found = models_by_machine.find(machine); found != models_by_machine.end())
      known.insert(found->second);
  }
  auto hardware = entry.hardware;
  // A launch on nodes of two kinds has more models than each of them.
  if (known.size() == 1 && known.begin()->size() == hardware.models.size()) hardware.models = *known.begin();
  return hardware;
}

void History::add(Night night, std::string run, Accepted accepted) {
  const int number = static_cast<int>(nights.size());
  // A run that was not compared, such as one by hand to look into an alarm, must not enter the baseline.
  const bool unjudged = has_compared_night && !night.compared;
  has_compared_night = has_compared_night || night.compared;
  // Release 0.1.0 kept only the names of all nodes of the run.
  const bool has_one_model = !lookup(night.setup, "GPUs").value_or("").contains(',');
  const auto all_nodes = has_one_model ? split(lookup(night.setup, "nodes").value_or(""), ',') : Strings();
  for (auto& entry : night.entries) {
    PastSuite& past = cells[entry.cell][entry.suite];
    past.endings.push_back({number, std::move(entry.cause)});
    past.ranks = std::max(past.ranks, entry.ranks);
    if (entry.figures.empty()) continue;
    if (entry.machines.empty()) entry.machines = all_nodes;
    // Accepting a run also accepts the model names that it reports.
    const bool is_accepted = !accepted.time_for({entry.cell, entry.suite}).empty();
    const auto hardware = is_accepted ? entry.hardware : past.known_hardware(entry);

    Spikes& cell_spikes = spikes[entry.cell];
    for (const auto& machine : entry.machines) {
      if (is_accepted || !past.models_by_machine.contains(machine)) past.models_by_machine[machine] = hardware.models;
    }
    for (const auto& [name, value, kind, mark] : entry.figures) {
      const auto* known = past.find(hardware, name, kind);
      if (known == nullptr) past.indices[{name, kind, hardware}] = past.series.size();
      auto& series =
          known != nullptr ? past.series[known - past.series.data()] : past.series.emplace_back(hardware, name, kind);
      series.observations.push_back({static_cast<float>(Figure{.value = value, .kind = kind}.cost()), number,
                                     unjudged ? Observation::Mark::bad : mark});
      cell_spikes.slow += mark == Observation::Mark::spike ? 1 : 0;
    }
    cell_spikes.nights += entry.figures.size();
  }
  nights.push_back({std::move(run), std::move(night.started), std::move(accepted), std::move(night.setup),
                    std::move(night.baseline_start)});
}

int History::first_night(const CellSuite& part) const {
  const auto time_of = [&](const PastNight& night) -> const std::string& { return night.accepted.time_for(part); };
  return static_cast<int>(std::ranges::max_element(nights, {}, time_of) - nights.begin());
}

const PastSuite& History::suite(const std::string& cell, const std::string& name) const {
  static const PastSuite none;
  const auto suites = cells.find(cell);
  return suites != cells.end() && suites->second.contains(name) ? suites->second.at(name) : none;
}

History read_history(const std::vector<RunFolder>& folders, const std::string& matrix) {
  History history;
  std::string newest_unreadable;
  for (const auto& folder : folders) {
    try {
      if (auto night = read_night(folder, matrix); night && !night->entries.empty())
        history.add(std::move(*night), folder.path().filename(), read_accepted(folder));
    } catch (const std::exception& error) {
      history.unreadable.emplace_back(error.what());
      std::error_code gone;
      newest_unreadable = std::max(newest_unreadable,
                                   iso_time(std::chrono::file_clock::to_sys(fs::last_write_time(folder.path(), gone))));
    }
  }
  if (!history.unreadable.empty() &&
      (history.nights.empty() || history.nights[history.first_night()].accepted.whole < newest_unreadable))
    history.losses.push_back(fmt::format("{} could not be read.", count_of(history.unreadable.size(), "earlier run")));
  return history;
}

std::vector<RunFolder> runs_in(const fs::path& runs, const fs::path& before) {
  std::vector<std::pair<std::string, RunFolder>> found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(runs, absent)) {
    const auto name = entry.path().filename().string();
    if (entry.is_symlink() || !entry.is_directory() || !(is_named_like_run(name) || RunFolder::is_run(entry.path())))
      continue;
    auto folder = RunFolder::at(fs::canonical(runs) / name);
    // Sort by the recorded start, since names are in local time and users change them. On a tie, the padding puts "-10"
    // after "-9".
    found.emplace_back(fmt::format("{} {:>255}", label_of(folder).started, name), std::move(folder));
  }
  std::ranges::sort(found, {}, [](const auto& run) -> const std::string& { return run.first; });
  std::vector<RunFolder> folders;
  for (auto run = found.begin(); run != found.end() && run->second.path() != before; ++run)
    folders.push_back(run->second);
  return folders;
}

std::vector<SetupChange> setup_changes(const Setup& before, const Setup& now) {
  auto all = now;
  all.insert(before.begin(), before.end());
  std::vector<SetupChange> changes;
  for (const auto& name : keys_of(all)) {
    const auto old_value = lookup(before, name).value_or("");
    const auto value = lookup(now, name).value_or("");
    // The partition and the inputs are not always recorded, so a missing value is no change.
    const bool is_unknown =
        (name == "partition" || name.starts_with("inputs of ")) && (old_value.empty() || value.empty());
    if (old_value == value || is_unknown) continue;
    if (name == "nodes" || name.starts_with("modules")) {
      const auto listed = [&](const Strings& entries) {
        return name == "nodes" ? format_host_list(entries) : join(entries, ", ");
      };
      changes.push_back(
          {name, listed(entries_missing_from(value, old_value)), listed(entries_missing_from(old_value, value))});
    } else {
      changes.push_back({name, old_value, value});
    }
  }
  return changes;
}

}  // namespace launchmatrix
