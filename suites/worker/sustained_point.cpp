#include "suites/worker/sustained_point.hpp"

#include <algorithm>
#include <ranges>

namespace launchmatrix {

double sustained_level(const Samples& times) {
  constexpr std::size_t passes_in_a_row = 3;
  constexpr std::size_t tenth = 10;
  auto sorted = times;
  std::ranges::sort(sorted, std::greater());
  // Among few passes, a tenth would be a single one.
  double level = sorted[std::min(std::max(times.size() / tenth, passes_in_a_row - 1), times.size() / 2)];
  // Among many short passes, three in a row would be a single hiccup.
  constexpr std::size_t fiftieth = 50;
  const auto stretch = std::max(passes_in_a_row, times.size() / fiftieth);
  for (const auto run :
       times | std::views::reverse | std::views::slide(stretch) | std::views::stride(stretch / passes_in_a_row))
    level = std::max(level, std::ranges::min(run));
  return level;
}

SustainedPoint::SustainedPoint(Point first) : first_(std::move(first)), part_times_(first_.parts.size()) {
  add(first_);
}

void SustainedPoint::add(const Point& pass) {
  if (!pass.skipped.empty()) return;
  times_.push_back(pass.time_us);
  for (const auto& [times, part] : std::views::zip(part_times_, pass.parts)) times.push_back(part.value);
}

Point SustainedPoint::point() const {
  Point point = first_;
  if (times_.size() < 2) return point;
  const double factor = sustained_level(times_) / point.time_us;
  for (double* time : {&point.time_us, &point.mean_us, &point.tail_us, &point.slowest_us}) *time *= factor;
  for (double& end : point.time_us_ci) end *= factor;
  for (double* rate : {&point.gb_per_s, &point.bus_gb_per_s}) *rate /= factor;
  for (const auto& [times, part] : std::views::zip(part_times_, point.parts)) {
    part.value = sustained_level(times);
    if (part.value > point.slowest_us)
      std::tie(point.slowest_us, point.slowest_rank) = std::tie(part.value, part.ranks.front());
  }
  return point;
}

}  // namespace launchmatrix
