#include "results/cell.hpp"

#include <fmt/format.h>

#include <array>

namespace launchmatrix {
namespace {

/// Higher is worse.
int gravity_of(const SuiteResult& result) {
  if (result.status == Status::fail) return result.expected ? 2 : 3;
  return result.status == Status::pass ? 1 : 0;
}

int gravity_of_round(const CellRecord* round) {
  int gravest = 0;
  for (const auto& result : round->results) gravest = std::max(gravest, gravity_of(result));
  return gravest;
}

template <class T, class Key>
T middle_by(std::vector<T> items, Key key) {
  std::ranges::sort(items, {}, key);
  return items[items.size() / 2];
}

SuiteResult merge_suite_rounds(const std::vector<const SuiteResult*>& rounds) {
  SuiteResult merged = **std::ranges::max_element(rounds, {}, [](const auto* round) { return gravity_of(*round); });
  const auto passes = std::ranges::count(rounds, Status::pass, &SuiteResult::status);
  if (merged.status == Status::fail && passes > 0) {
    merged.flaky = true;
    merged.labels.push_back(fmt::format("flaky: passed {} of {} launches", passes, rounds.size()));
  }
  for (const auto* round : rounds) {
    for (auto& mark : disturbances_of(*round)) {
      if (!has(merged.labels, mark)) merged.labels.push_back(std::move(mark));
    }
  }
  for (auto& point : merged.points) {
    Points twins;
    for (const auto* round : rounds) {
      if (const auto* twin = find_point(*round, point.benchmark, point.bytes)) twins.push_back(*twin);
    }
    if (!twins.empty()) point = middle_by(twins, &Point::time_us);
  }
  for (auto& metric : merged.metrics) {
    std::vector<Metric> twins;
    for (const auto* round : rounds) {
      std::ranges::copy_if(round->metrics, std::back_inserter(twins),
                           [&](const Metric& twin) { return twin.name == metric.name; });
    }
    metric = middle_by(twins, [](const Metric& twin) { return twin.better == "higher" ? -twin.value : twin.value; });
  }
  return merged;
}

}  // namespace

std::string_view to_string(Status status) {
  return std::array{"pass", "fail", "skip"}.at(static_cast<std::size_t>(status));
}

Strings disturbances_of(const SuiteResult& result) {
  Strings marks{busy_gpu, throttled_gpu};
  std::erase_if(marks, [&](const std::string& mark) { return !has(result.labels, mark); });
  return marks;
}

const SuiteResult* find_result(const CellRecord& cell, const std::string& suite) {
  const auto found = std::ranges::find(cell.results, suite, &SuiteResult::suite);
  return found == cell.results.end() ? nullptr : &*found;
}

const Point* find_point(const SuiteResult& result, const std::string& benchmark, std::size_t bytes) {
  const auto found = std::ranges::find_if(result.points, [&](const Point& point) {
    return point.bytes == bytes && point.benchmark == benchmark && point.skipped.empty();
  });
  return found == result.points.end() ? nullptr : &*found;
}

bool passed_everything(const CellRecord& cell) {
  const auto count = [&](Status status) { return std::ranges::count(cell.results, status, &SuiteResult::status); };
  return count(Status::fail) == 0 && count(Status::pass) > 0;
}

Strings differing_axes(const Axes& first, const Axes& second) {
  Strings names;
  for (const auto& [name, value] : first) {
    if (const auto other = second.find(name); other == second.end() || other->second != value) names.push_back(name);
  }
  return names;
}

const CellRecord& gravest_round(const Rounds& rounds) {
  return **std::ranges::max_element(rounds, {}, gravity_of_round);
}

CellRecord merge_rounds(const Rounds& rounds) {
  CellRecord merged = gravest_round(rounds);
  if (rounds.size() == 1) return merged;
  merged.wall_s = 0;
  merged.logs.clear();
  auto gravest_first = rounds;
  std::ranges::stable_sort(gravest_first, std::greater(), gravity_of_round);
  for (const auto* round : gravest_first) {
    merged.wall_s += round->wall_s;
    append(merged.logs, round->logs);
  }
  for (auto& result : merged.results) {
    std::vector<const SuiteResult*> twins;
    for (const auto* round : rounds) {
      if (const auto* twin = find_result(*round, result.suite)) twins.push_back(twin);
    }
    result = merge_suite_rounds(twins);
  }
  return merged;
}

}  // namespace launchmatrix
