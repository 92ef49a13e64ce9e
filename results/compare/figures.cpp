#include "results/compare/figures.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "support/units.hpp"

namespace launchmatrix {
namespace {

constexpr double min_metric = 1e-30;

/// Latency dominates the first band, protocol thresholds the second, and bandwidth the third.
int band_of(std::size_t bytes) { return bytes < (16U << 10U) ? 0 : bytes < (1U << 20U) ? 1 : 2; }

/// The geometric mean over `points`, of all ranks and of each part.
void add_band(const std::vector<const Point*>& points, Figures& figures) {
  const Point& first = *points.front();
  Sizes sizes;
  for (const Point* point : points) sizes.push_back(point->bytes);
  const auto geometric_mean = [&](const auto& time_of) {
    double sum = 0;
    for (const Point* point : points) sum += std::log(time_of(*point));
    return std::exp(sum / static_cast<double>(points.size()));
  };
  const auto name = first.benchmark + " " + format_sizes(sizes);
  figures.push_back({name, geometric_mean([](const Point& point) { return point.time_us; })});
  const auto has_same_parts = [&](const Point* point) { return point->parts.size() == first.parts.size(); };
  if (first.parts.size() < 2 || !std::ranges::all_of(points, has_same_parts)) return;
  for (std::size_t i = 0; i < first.parts.size(); ++i) {
    const double time_us = geometric_mean([&](const Point& point) { return point.parts[i].value; });
    if (time_us > 0) figures.push_back({name, time_us, Figure::Kind::microseconds, first.parts[i]});
  }
}

}  // namespace

double Figure::cost() const { return kind == Kind::higher_is_better ? -std::log(value) : std::log(value); }

double value_at_cost(double cost, Figure::Kind kind) {
  return std::exp(kind == Figure::Kind::higher_is_better ? -cost : cost);
}

std::string Figure::key() const {
  if (!part) return name;
  const auto ranks = part->ranks.size() > 2 ? fmt::format("{}-{}", part->ranks.front(), part->ranks.back())
                                            : fmt::to_string(fmt::join(part->ranks, "+"));
  return fmt::format("{} [{}{}]", name, ranks, part->label.empty() ? "" : ", " + part->label);
}

Figures figures_of(const SuiteResult& result, const Strings& narrower_bands) {
  std::map<std::pair<std::string_view, int>, std::vector<const Point*>> bands;
  for (const auto& point : result.points) {
    if (!point.skipped.empty() || point.time_us <= 0) continue;
    bands[{point.benchmark, band_of(point.bytes)}].push_back(&point);
  }
  Figures figures;
  for (auto& [band, points] : bands) {
    std::ranges::sort(points, {}, &Point::bytes);
    add_band(points, figures);
    for (const auto& name : narrower_bands) {
      const auto blank = name.rfind(' ');
      if (name.substr(0, blank) != band.first) continue;
      const auto sizes = parse_sizes(name.substr(blank + 1));
      auto subset = points;
      std::erase_if(subset, [&](const Point* point) { return !has(sizes, point->bytes); });
      if (subset.size() == sizes.size() && subset.size() < points.size()) add_band(subset, figures);
    }
  }
  for (const auto& metric : result.metrics) {
    const auto kind = metric.better == Better::higher ? Figure::Kind::higher_is_better : Figure::Kind::lower_is_better;
    // A rate of zero is as slow as can be, and must not go unjudged for having no logarithm.
    const auto add = [&](double value, std::optional<Part> part) {
      if (std::isfinite(value)) figures.push_back({metric.name, std::max(value, min_metric), kind, std::move(part)});
    };
    add(metric.value, std::nullopt);
    for (const auto& part : metric.parts) add(part.value, part);
  }
  return figures;
}

std::string format_value(double value, Figure::Kind kind) {
  return format_figure(value) + (kind == Figure::Kind::microseconds ? " µs" : "");
}

}  // namespace launchmatrix
