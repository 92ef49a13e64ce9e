#include <fmt/format.h>

#include <cmath>
#include <set>

#include "results/acceptance/limit_checks.hpp"
#include "results/acceptance/parts.hpp"
#include "results/speed.hpp"
#include "results/workload.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

struct RoundFigure {
  double value = 0;
  const CellRecord* round = nullptr;
  const SuiteResult* result = nullptr;
  const Point* point = nullptr;
};

/// By the hosts, the series or metric, and the size.
using RoundFigures = std::map<std::tuple<Strings, std::string, std::size_t>, std::vector<RoundFigure>>;

double bounded_value(const Limit& limit, const Point& point) {
  return limit.kind == "max_latency"     ? point.time_us
         : limit.kind == "min_bandwidth" ? point.gb_per_s
                                         : point.bus_gb_per_s;
}

/// A cell's `jobs` have figures of their own: "bandwidth-intra@job2", "job 2 ns_per_day".
bool selects_figure(const Limit& limit, std::string_view name, bool has_jobs) {
  if (has_jobs && name.starts_with("job ")) name.remove_prefix(name.find(' ', 4) + 1);
  return has(limit.figures, has_jobs ? name.substr(0, name.rfind("@job")) : name);
}

void collect_figures(const Limit& limit, const CellRecord& round, RoundFigures& figures, Strings& unmeasured) {
  const auto* result = find_result(round, limit.suite);
  if (result == nullptr || !passed_with_peers(*result)) return;
  const auto hosts = hosts_of(round);
  const bool has_jobs = !round.ranks.empty() && round.ranks.front().job != 0;
  for (const auto& metric : result->metrics) {
    if (limit.sizes.empty() && selects_figure(limit, metric.name, has_jobs))
      figures[{hosts, metric.name, 0}].push_back({metric.value, &round, result});
  }
  for (const auto& point : result->points) {
    if (!has(limit.sizes, point.bytes) || !selects_figure(limit, point.benchmark, has_jobs)) continue;
    if (point.skipped.empty()) {
      figures[{hosts, point.benchmark, point.bytes}].push_back({bounded_value(limit, point), &round, result, &point});
    } else if (point.skipped == does_not_fit) {
      auto text = fmt::format("{} in {}, where it {}", format_size(point.bytes), round.id, does_not_fit);
      if (unmeasured.empty() || unmeasured.back() != text) unmeasured.push_back(std::move(text));
    }
  }
}

std::string circumstances_of(const RoundFigure& figure, std::size_t hosts) {
  std::string text;
  if (figure.point != nullptr && hosts > 1 && figure.round->ranks.front().job == 0) {
    const auto slowest = std::ranges::find(figure.round->ranks, figure.point->slowest_rank, &Rank::rank);
    if (slowest != figure.round->ranks.end()) text += ", slowest on " + slowest->host;
  }
  for (const auto& label : disturbances_of(*figure.result)) text += ", on a " + label;
  return text;
}

}  // namespace

LimitCheck check_figures(const Limit& limit, const SelectedCells& cells) {
  const double sign = limit.kind.starts_with("max") ? 1 : -1;
  const auto meets = [&](const RoundFigure& figure) { return sign * figure.value <= sign * limit.bound; };
  const char* unit = limit.sizes.empty() ? "" : limit.kind == "max_latency" ? " µs" : " GB/s";
  LimitCheck check;
  std::set<std::size_t> measured;
  for (const Rounds* rounds : cells) {
    RoundFigures figures;
    for (const CellRecord* round : *rounds) collect_figures(limit, *round, figures, check.unmeasured);
    for (auto& [key, series] : figures) {
      const auto& [hosts, name, bytes] = key;
      measured.insert(bytes);
      // Of two middle rounds, the worse.
      std::ranges::sort(series, {}, [&](const RoundFigure& figure) { return sign * figure.value; });
      const RoundFigure& middle = series[series.size() / 2];
      auto detail = bytes == 0 ? name : fmt::format("{} at {}", name, format_size(bytes));
      if (const auto misses = std::ssize(series) - std::ranges::count_if(series, meets);
          misses > 0 && series.size() > 1)
        detail += fmt::format(", missed in {} of {} rounds", misses, series.size());
      // A miss must not be rounded to look like the limit.
      const bool alike = !meets(middle) && std::abs(middle.value - limit.bound) < 0.01 * std::abs(limit.bound);
      check.observations.push_back({meets(middle), sign * middle.value,
                                    (alike ? fmt::format("{:.7g}", middle.value) : format_figure(middle.value)) + unit,
                                    name_a_few(hosts), detail + circumstances_of(middle, hosts.size()), middle.round,
                                    limit.suite});
    }
  }
  for (const auto bytes : limit.sizes) {
    if (!measured.contains(bytes)) check.unmeasured.push_back(format_size(bytes));
  }
  return check;
}

}  // namespace launchmatrix
