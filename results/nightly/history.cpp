#include "results/nightly/history.hpp"

#include <fmt/format.h>

#include <set>

#include "results/nightly/night_file.hpp"
#include "results/sweep/host_ranges.hpp"

namespace launchmatrix {
namespace {

Strings entries_missing_from(const std::string& other, const std::string& list) {
  const auto others = split(other, ',');
  const std::set known(others.begin(), others.end());
  auto entries = split(list, ',');
  std::erase_if(entries, [&](const std::string& entry) { return known.contains(entry); });
  return entries;
}

}  // namespace

const PastSeries* PastSuite::find(const std::string& ground, const Figure& figure) const {
  const auto found = std::ranges::find_if(series, [&](const PastSeries& known) {
    return known.name == figure.name && known.kind == figure.kind && known.ground == ground;
  });
  return found == series.end() ? nullptr : &*found;
}

void History::add(Night night, std::string run, std::string accepted) {
  const int number = static_cast<int>(nights.size());
  nights.push_back({std::move(run), std::move(night.started), std::move(accepted), std::move(night.setup)});
  // A run by hand, to look into an alarm, must not be taken for a usual night.
  const bool unjudged = has_compared_night && !night.compared;
  has_compared_night = has_compared_night || night.compared;
  for (auto& reading : night.readings) {
    PastSuite& past = cells[reading.cell][reading.suite];
    past.endings.push_back({number, std::move(reading.cause)});
    past.ranks = std::max(past.ranks, reading.ranks);
    for (const auto& figure : reading.figures) {
      const auto* known = past.find(reading.ground, figure);
      auto& series = known != nullptr ? past.series[known - past.series.data()]
                                      : past.series.emplace_back(PastSeries{reading.ground, figure.name, figure.kind});
      series.observations.push_back(
          {static_cast<float>(figure.cost()), number, unjudged ? Observation::Mark::bad : figure.mark});
    }
  }
}

const PastSuite& History::suite(const std::string& cell, const std::string& name) const {
  static const PastSuite none;
  const auto suites = cells.find(cell);
  return suites != cells.end() && suites->second.contains(name) ? suites->second.at(name) : none;
}

History read_history(const std::vector<RunFolder>& folders, const std::string& matrix) {
  History history;
  for (const auto& folder : folders) {
    try {
      if (auto night = read_night(folder, matrix); night && !night->readings.empty())
        history.add(std::move(*night), folder.path().filename(), accepted_at(folder));
    } catch (const std::exception& error) {
      history.unreadable.emplace_back(error.what());
    }
  }
  return history;
}

std::vector<RunFolder> runs_in(const fs::path& runs, const fs::path& before) {
  std::vector<std::pair<std::string, RunFolder>> found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(runs, absent)) {
    if (entry.is_symlink() || !RunFolder::is_run(entry.path())) continue;
    auto folder = RunFolder::open(entry.path());
    // Names are in local time, and users change them. Of twins, "-10" comes after "-9".
    const auto name = entry.path().filename().string();
    found.emplace_back(fmt::format("{} {:>255}", started_at(folder), name), std::move(folder));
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
    if (old_value == value) continue;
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
