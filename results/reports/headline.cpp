#include "results/reports/headline.hpp"

#include <fmt/format.h>

#include "support/units.hpp"

namespace launchmatrix {
namespace {

/// The measured points of the first of `benchmarks` that has any, or else of the first benchmark that was measured.
Points first_series(const SuiteResult& result, Strings benchmarks) {
  const auto measured = std::ranges::find(result.points, "", &Point::skipped);
  if (measured != result.points.end()) benchmarks.push_back(measured->benchmark);
  Points points;
  for (auto name = benchmarks.begin(); name != benchmarks.end() && points.empty(); ++name) {
    std::ranges::copy_if(result.points, std::back_inserter(points),
                         [&](const Point& point) { return point.benchmark == *name && point.skipped.empty(); });
  }
  return points;
}

}  // namespace

std::string status_word(const SuiteResult& result) {
  if (result.status == Status::fail && result.expected) return "expected";
  if (result.flaky) return "FLAKY";
  return result.status == Status::fail ? "FAIL" : to_string(result.status);
}

std::string outcome_of(const SuiteResult& result) { return to_lower(status_word(result)); }

std::string failure_cause(const SuiteResult& result) {
  return result.status == Status::fail && !result.findings.empty() ? result.findings.front().cause : "";
}

std::set<std::string> skip_reasons(const SuiteResult& result) {
  std::set<std::string> reasons;
  if (result.status == Status::skip) reasons.insert(result.reason);
  for (const auto& point : result.points) {
    if (!point.skipped.empty())
      reasons.insert(fmt::format("some {} {} figures: {}", result.suite, point.benchmark, point.skipped));
  }
  return reasons;
}

std::string headline_of(const SuiteResult& result) {
  if (result.status != Status::pass) return failure_cause(result);
  if (result.has_label(Label::no_peer) && result.metrics.empty()) return to_string(Label::no_peer);
  Strings parts;
  const auto quick = first_series(result, {"latency-inter", "latency-intra"});
  const auto wide = first_series(result, {"bandwidth-inter", "bandwidth-intra"});
  if (!quick.empty()) {
    parts.push_back(fmt::format("{} µs {} GB/s", format_figure(quick.front().time_us),
                                format_figure(std::ranges::max(wide, {}, &Point::bus_gb_per_s).bus_gb_per_s)));
  }
  for (const auto& metric : result.metrics) parts.push_back(metric.name + " " + format_figure(metric.value));
  auto text = join(parts, ", ");
  for (const auto& mark : disturbances_of(result)) text += parts.empty() ? "" : " (" + mark + ")";
  return text;
}

}  // namespace launchmatrix
