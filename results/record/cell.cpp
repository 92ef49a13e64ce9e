#include "results/record/cell.hpp"

#include <fmt/format.h>

namespace launchmatrix {
namespace {

/// Higher is worse.
int badness_of(const SuiteResult& result) {
  if (result.status == Status::fail) return result.expected ? 2 : 3;
  return result.status == Status::pass ? 1 : 0;
}

int badness_of_round(const CellRecord* round) {
  int worst = 0;
  for (const auto& result : round->results) worst = std::max(worst, badness_of(result));
  return worst;
}

template <class T, class Key>
T middle_by(std::vector<T> items, Key key) {
  std::ranges::sort(items, {}, key);
  return items[items.size() / 2];
}

SuiteResult merge_suite_rounds(const std::vector<const SuiteResult*>& rounds) {
  SuiteResult merged = **std::ranges::max_element(rounds, {}, [](const auto* round) { return badness_of(*round); });
  const auto passes = std::ranges::count(rounds, Status::pass, &SuiteResult::status);
  if (merged.status == Status::fail && passes > 0) {
    merged.flaky = true;
    merged.labels.push_back(fmt::format("flaky: passed {} of {} launches", passes, rounds.size()));
  }
  for (const auto* round : rounds) {
    for (const auto& mark : disturbances_of(*round)) merged.add_label(mark);
  }
  for (auto& point : merged.points) {
    Points others;
    for (const auto* round : rounds) {
      if (const auto* other = find_point(*round, point.benchmark, point.bytes)) others.push_back(*other);
    }
    if (!others.empty()) point = middle_by(others, &Point::time_us);
  }
  for (auto& metric : merged.metrics) {
    std::vector<Metric> others;
    for (const auto* round : rounds) {
      std::ranges::copy_if(round->metrics, std::back_inserter(others),
                           [&](const Metric& other) { return other.name == metric.name; });
    }
    metric = middle_by(others,
                       [](const Metric& other) { return other.better == Better::higher ? -other.value : other.value; });
  }
  return merged;
}

}  // namespace

Strings disturbances_of(const SuiteResult& result) {
  Strings marks{to_string(Label::busy_gpu), to_string(Label::throttled_gpu)};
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

const CellRecord& worst_round(const Rounds& rounds) { return **std::ranges::max_element(rounds, {}, badness_of_round); }

CellRecord merge_rounds(const Rounds& rounds) {
  CellRecord merged = worst_round(rounds);
  if (rounds.size() == 1) return merged;
  merged.wall_s = 0;
  merged.logs.clear();
  auto worst_first = rounds;
  std::ranges::stable_sort(worst_first, std::greater(), badness_of_round);
  for (const auto* round : worst_first) {
    merged.wall_s += round->wall_s;
    append(merged.logs, round->logs);
  }
  for (auto& result : merged.results) {
    std::vector<const SuiteResult*> others;
    for (const auto* round : rounds) {
      if (const auto* other = find_result(*round, result.suite)) others.push_back(other);
    }
    result = merge_suite_rounds(others);
  }
  return merged;
}

}  // namespace launchmatrix
