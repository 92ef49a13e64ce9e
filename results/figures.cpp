#include "results/figures.hpp"

#include <cmath>

#include "results/statistics.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

/// Latency rules the first, the protocols' thresholds the second, and bandwidth the third.
int band_of(std::size_t bytes) { return bytes < (16U << 10U) ? 0 : bytes < (1U << 20U) ? 1 : 2; }

}  // namespace

double Figure::cost() const { return kind == Kind::higher_is_better ? -std::log(value) : std::log(value); }

double value_at_cost(double cost, Figure::Kind kind) {
  return std::exp(kind == Figure::Kind::higher_is_better ? -cost : cost);
}

Figures figures_of(const SuiteResult& result) {
  std::map<std::pair<std::string_view, int>, std::pair<Sizes, Samples>> bands;
  for (const auto& point : result.points) {
    if (!point.skipped.empty() || point.time_us <= 0) continue;
    auto& [sizes, logs] = bands[{point.benchmark, band_of(point.bytes)}];
    sizes.push_back(point.bytes);
    logs.push_back(std::log(point.time_us));
  }
  Figures figures;
  for (auto& [band, points] : bands) {
    std::ranges::sort(points.first);
    figures.push_back({std::string(band.first) + " " + format_sizes(points.first), std::exp(mean(points.second))});
  }
  for (const auto& [name, value, better] : result.metrics) {
    if (value > 0 && std::isfinite(value))
      figures.push_back(
          {name, value, better == "higher" ? Figure::Kind::higher_is_better : Figure::Kind::lower_is_better});
  }
  return figures;
}

std::string format_value(double value, Figure::Kind kind) {
  return format_figure(value) + (kind == Figure::Kind::microseconds ? " µs" : "");
}

}  // namespace launchmatrix
