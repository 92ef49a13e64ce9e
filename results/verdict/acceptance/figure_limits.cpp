#include <fmt/format.h>

#include <cmath>
#include <set>

#include "results/compare/speed.hpp"
#include "results/record/cell.hpp"
#include "results/verdict/acceptance/limit_checks.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

/// A lone miss is a spike once this many launches show it to be one.
constexpr std::size_t launches_to_excuse_a_miss = 3;
/// Three significant digits can hide a difference of up to this share of the limit.
constexpr double rounding_share = 0.01;

/// How many lone misses count as spikes: one, two from ten launches on, and 2% in a long burn-in.
std::size_t max_spikes(std::size_t launches) { return std::max<std::size_t>(launches < 10 ? 1 : 2, launches / 50); }

/// One figure of one launch, in the limit's unit.
struct LaunchFigure {
  double value = 0;  ///< of its worst part
  const CellRecord* launch = nullptr;
  const SuiteResult* result = nullptr;
  std::vector<Part> parts;  ///< the worst first
  std::vector<double> printed_range;
};

/// By the hosts, the series or metric, and the size; each in the order of its launches.
using FigureSeries = std::map<std::tuple<Strings, std::string, std::size_t>, std::vector<LaunchFigure>>;

/// A cell's `jobs` have figures of their own: "bandwidth-intra@job2", "job 2 ns_per_day".
bool selects_figure(const Limit& limit, std::string_view name, bool has_jobs) {
  if (has_jobs && name.starts_with("job ")) name.remove_prefix(name.find(' ', 4) + 1);
  return has(limit.figures, has_jobs ? name.substr(0, name.rfind("@job")) : name);
}

class FigureChecker {
 public:
  explicit FigureChecker(const Limit& limit)
      : limit_(limit), sign_(limit.kind == LimitKind::max || limit.kind == LimitKind::max_latency ? 1 : -1) {}

  LimitCheck check(const SelectedCells& cells) && {
    std::set<std::size_t> measured_sizes;
    for (const Rounds* rounds : cells) {
      FigureSeries all;
      for (const CellRecord* launch : *rounds) collect(*launch, all);
      for (const auto& [key, series] : all) {
        const auto& [hosts, name, bytes] = key;
        measured_sizes.insert(bytes);
        judge(series, hosts, bytes == 0 ? name : fmt::format("{} at {}", name, format_size(bytes)));
      }
    }
    for (const auto bytes : limit_.sizes) {
      if (!measured_sizes.contains(bytes)) check_.unmeasured.push_back(format_size(bytes));
    }
    note_skipped_cells(limit_, cells, [&](const Shape& shape) { return would_measure(shape); }, check_);
    for (const auto& [host, groups] : spiking_groups_) {
      if (groups.size() >= launches_to_excuse_a_miss)
        check_.doubts.push_back(
            fmt::format("{} missed it now and then, with {} different partners", host, groups.size()));
    }
    return std::move(check_);
  }

 private:
  bool meets(double value) const { return sign_ * value <= sign_ * limit_.bound; }

  bool would_measure(const Shape& shape) const {
    const Workload everything{.benchmarks = benchmark_names(), .nccl_types = nccl_type_names()};
    return limit_.sizes.empty() ||
           (has_peers(limit_.suite, shape) &&
            std::ranges::any_of(planned_series(limit_.suite, shape, everything),
                                [&](const Series& series) { return has(limit_.figures, series.name); }));
  }

  LaunchFigure with_worst_part(LaunchFigure figure) const {
    std::ranges::stable_sort(figure.parts, {}, [&](const Part& part) { return -sign_ * part.value; });
    if (!figure.parts.empty()) figure.value = figure.parts.front().value;
    return figure;
  }

  LaunchFigure figure_of(const Point& point, const CellRecord& launch, const SuiteResult& result) const {
    const auto in_limits_unit = [&](double time_us) {
      if (limit_.kind == LimitKind::max_latency) return time_us;
      return (limit_.kind == LimitKind::min_bandwidth ? point.gb_per_s : point.bus_gb_per_s) *
             (point.time_us / time_us);
    };
    LaunchFigure figure{in_limits_unit(point.time_us), &launch, &result, point.parts};
    for (auto& part : figure.parts) part.value = in_limits_unit(part.value);
    return with_worst_part(std::move(figure));
  }

  void collect(const CellRecord& launch, FigureSeries& all) {
    const auto* result = find_result(launch, limit_.suite);
    if (result == nullptr || !passed_with_peers(*result)) return;
    const auto hosts = hosts_of(launch);
    const bool has_jobs = !launch.ranks.empty() && launch.ranks.front().job != 0;
    for (const auto& metric : result->metrics) {
      if (limit_.sizes.empty() && selects_figure(limit_, metric.name, has_jobs))
        all[{hosts, metric.name, 0}].push_back(
            with_worst_part({metric.value, &launch, result, metric.parts, metric.printed_range}));
    }
    for (const auto& point : result->points) {
      if (!has(limit_.sizes, point.bytes) || !selects_figure(limit_, point.benchmark, has_jobs)) continue;
      if (point.skipped.empty()) {
        all[{hosts, point.benchmark, point.bytes}].push_back(figure_of(point, launch, *result));
      } else if (!point.is_skipped_for(Skip::no_second_gpu)) {
        auto text = fmt::format("{} in {} ({})", format_size(point.bytes), launch.id, point.skipped);
        if (check_.unmeasured.empty() || check_.unmeasured.back() != text) check_.unmeasured.push_back(std::move(text));
      }
    }
  }

  /// The parts that miss the limit, or the worst if none does. If all of several miss it, their nodes are at fault.
  std::string culprits(const LaunchFigure& figure, const Strings& hosts) const {
    const auto missing = std::ranges::count_if(figure.parts, [&](const Part& part) { return !meets(part.value); });
    if (figure.parts.empty() || (missing > 1 && missing == std::ssize(figure.parts))) return name_a_few(hosts);
    Strings names;
    for (const auto& part : std::span(figure.parts).first(std::max<std::size_t>(missing, 1)))
      names.push_back(name_of_part(*figure.launch, part));
    return name_a_few(names);
  }

  std::string format_found(double value) const {
    // A miss must not be rounded to look like the limit.
    const bool looks_alike = !meets(value) && std::abs(value - limit_.bound) < rounding_share * std::abs(limit_.bound);
    return (looks_alike ? fmt::format("{:.7g}", value) : format_figure(value)) +
           (limit_.sizes.empty()                    ? ""
            : limit_.kind == LimitKind::max_latency ? " µs"
                                                    : " GB/s");
  }

  void judge(const std::vector<LaunchFigure>& series, const Strings& hosts, std::string detail) {
    const auto is_miss = [&](const LaunchFigure& figure) { return !meets(figure.value); };
    const auto misses = static_cast<std::size_t>(std::ranges::count_if(series, is_miss));
    const bool consecutive = std::ranges::adjacent_find(series, [&](const auto& first, const auto& second) {
                               return is_miss(first) && is_miss(second);
                             }) != series.end();
    const bool is_too_often = consecutive || misses > max_spikes(series.size());
    const bool is_too_short = series.size() < launches_to_excuse_a_miss;
    const bool met = misses == 0 || (!is_too_often && !is_too_short);
    const LaunchFigure& worst =
        *std::ranges::max_element(series, {}, [&](const auto& figure) { return sign_ * figure.value; });
    const auto where = culprits(worst, hosts);

    if (misses > 0 && !is_too_often && (is_too_short || is_miss(series.back()))) {
      check_.to_measure_again.insert(worst.launch->id);
      if (met) {
        check_.doubts.push_back(fmt::format("{} missed it in the last launch of {}, which was not measured again",
                                            culprits(series.back(), hosts), worst.launch->id));
      }
    }
    const auto unclear = std::ranges::find_if(series, [&](const LaunchFigure& figure) {
      return !is_miss(figure) && !std::ranges::all_of(figure.printed_range, [&](double value) { return meets(value); });
    });
    if (met && unclear != series.end()) {
      check_.doubts.push_back(
          fmt::format("on {}, the program printed values from {} to {}, and only its last was judged; give the metric "
                      "`take: last`, `take: worst` or `take: mean`",
                      name_a_few(hosts), format_figure(unclear->printed_range.front()),
                      format_figure(unclear->printed_range.back())));
    }

    if (met && misses > 0) {
      check_.spikes += misses;
      for (const auto& host : hosts) spiking_groups_[host].insert(hosts);
    }
    if (misses > 0 && series.size() > 1)
      detail +=
          fmt::format(", missed in {} of {} launches{}", misses, series.size(), met ? ", never twice in a row" : "");
    for (const auto& label : disturbances_of(*worst.result)) detail += ", on a " + label;
    check_.observations.push_back(
        {met, sign_ * worst.value, format_found(worst.value), where, std::move(detail), worst.launch, limit_.suite});
  }

  const Limit& limit_;
  double sign_;  ///< 1 for an upper bound, -1 for a lower one
  LimitCheck check_;
  /// For each host, the sets of hosts in which it had a spike. A sweep of pairs gives it new partners in every round.
  std::map<std::string, std::set<Strings>> spiking_groups_;
};

}  // namespace

LimitCheck check_figures(const Limit& limit, const SelectedCells& cells) { return FigureChecker(limit).check(cells); }

}  // namespace launchmatrix
