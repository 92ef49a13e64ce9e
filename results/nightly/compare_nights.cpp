#include "results/nightly/compare_nights.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "results/nightly/coverage.hpp"
#include "results/speed.hpp"

namespace launchmatrix {
namespace {

/// A suspect must be slow in this many more launches before it is an alarm.
constexpr int most_retries = 2;

struct NightQuestion {
  std::optional<int> baseline;
  bool finished = false;
};

/// A new failure is tried once more, to tell a flaky cell from a broken one.
Strings cells_to_retry(const Run& run) {
  std::map<std::string, int> wanted;
  for (const auto& change : run.header.nightly.changes) {
    if (change.kind == Change::Kind::suspect) wanted[change.cell] = most_retries;
    // A limit goes by the median launch.
    if (change.kind == Change::Kind::newly_fails)
      wanted[change.cell] = std::max(wanted[change.cell], change.cause == "below-limit" ? most_retries : 1);
  }
  Strings ids;
  for (const auto& rounds : rounds_by_cell(run)) {
    if (std::ranges::count(rounds, true, &CellRecord::retry) < wanted[rounds.front()->id])
      ids.push_back(rounds.front()->id);
  }
  return ids;
}

/// From the best cost of `figure` in `rounds` to the worst.
double range_of_launches(const Rounds& rounds, const std::string& suite, const Figure& figure) {
  Samples costs{figure.cost()};
  for (const auto* round : rounds) {
    for (const auto& own : figures_of(*find_result(*round, suite))) {
      if (own.name == figure.name) costs.push_back(own.cost());
    }
  }
  return std::ranges::max(costs) - std::ranges::min(costs);
}

class NightComparer {
 public:
  NightComparer(const History& history, const Run& run, const NightQuestion& question)
      : history_(history), run_(run), question_(question), tonight_(night_of(run)), rounds_(launches_by_id(run)) {
    for (const auto& reading : tonight_.readings) figure_count_ += reading.figures.size();
    for (const auto& change : run.header.nightly.changes) {
      if (has(std::array{Kind::suspect, Kind::spike, Kind::slower, Kind::differs}, change.kind))
        were_suspect_.emplace(change.cell, change.suite, change.figure);
    }
  }

  Nightly compare() {
    const auto& nights = history_.nights;
    nightly_ = {.baseline = run_.header.nightly.baseline,
                .compared = true,
                .nights = static_cast<int>(nights.size()),
                .unreadable = history_.unreadable};
    if (nights.empty()) return nightly_;
    const auto accepted = std::ranges::max_element(nights, {}, &PastNight::accepted);
    if (!question_.baseline && !accepted->accepted.empty()) nightly_.accepted = accepted->run;
    const int first = question_.baseline.value_or(static_cast<int>(accepted - nights.begin()));
    const NightRange range{first, question_.baseline.value_or(nightly_.nights - 1)};

    for (const auto& reading : tonight_.readings) compare_suite(reading, range);
    append(nightly_.changes, coverage_changes(history_, range, run_, tonight_));
    std::ranges::stable_sort(nightly_.changes, {}, [](const Change& change) {
      return std::pair(change.kind, -std::abs(std::log(change.time_ratio > 0 ? change.time_ratio : 1)));
    });
    compare_setups(range);
    return nightly_;
  }

 private:
  using Kind = Change::Kind;

  void note(Kind kind, const NightResult& reading, std::string detail) {
    nightly_.changes.push_back({.kind = kind,
                                .cell = reading.cell,
                                .suite = reading.suite,
                                .detail = std::move(detail),
                                .cause = reading.cause});
  }

  std::string where(const NightResult& reading) const {
    return "on " + join(hosts_of(*rounds_.at(reading.cell).back()), ",");
  }

  /// `before` is null for a suite that has not run before.
  void compare_ending(const NightResult& reading, const PastSuite::Ending* before) {
    if (reading.cause.empty()) {
      if (before != nullptr && !before->cause.empty()) note(Kind::fixed, reading, "was " + before->cause);
      return;
    }
    const auto cell = merge_rounds(rounds_.at(reading.cell));
    const SuiteResult& merged = *find_result(cell, reading.suite);
    const auto detail = reading.cause + (merged.flaky ? ", flaky" : "") + (merged.expected ? ", as expected" : "");
    if (before != nullptr && before->cause.empty()) {
      note(Kind::newly_fails, reading, fmt::format("{}; passed in {}", detail, history_.nights[before->night].run));
    } else if (merged.expected) {
      return;
    } else if (before == nullptr) {
      note(Kind::newly_fails, reading, detail + "; it is new");
    } else {
      note(Kind::still_fails, reading, detail + (before->cause == reading.cause ? "" : "; was " + before->cause));
    }
  }

  /// From the night that the user chose, or accepted last, among those that have this figure.
  std::optional<SeriesBaseline> baseline_of(const Observations& nights) const {
    const auto anchor = question_.baseline
                            ? std::ranges::find(nights, *question_.baseline, &Observation::night)
                            : std::ranges::max_element(nights, {}, [&](const Observation& night) -> const std::string& {
                                return history_.nights[night.night].accepted;
                              });
    if (anchor == nights.end()) return std::nullopt;
    const bool alone = question_.baseline.has_value();
    SeriesBaseline baseline(nights, anchor - nights.begin(), alone || !history_.nights[anchor->night].accepted.empty(),
                            alone);
    return baseline ? std::optional(std::move(baseline)) : std::nullopt;
  }

  void compare_figure(const NightResult& reading, const Figure& figure, const SeriesBaseline& baseline) {
    ++nightly_.figures;
    nightly_.assumed_noise += baseline.knows_noise() ? 0 : 1;
    const Rounds& rounds = rounds_.at(reading.cell);
    const bool was_suspect = were_suspect_.contains({reading.cell, reading.suite, figure.name});
    const auto retries = std::ranges::count(rounds, true, &CellRecord::retry);
    const double excess = figure.cost() - baseline.cost();
    const double before = value_at_cost(baseline.cost(), figure.kind);
    const bool negligible =
        figure.kind == Figure::Kind::microseconds && std::abs(figure.value - before) < least_step_us;
    const auto shift = negligible ? SeriesBaseline::Shift::none : baseline.shift(figure.cost(), figure_count_);
    Kind kind = Kind::same;
    if (shift == SeriesBaseline::Shift::slower) {
      // Tonight's launches may show more noise than was assumed.
      const double margin = baseline.knows_noise() ? 0 : 2 * range_of_launches(rounds, reading.suite, figure);
      const bool confirmed = question_.finished || (was_suspect && retries >= most_retries);
      kind = baseline.shift(figure.cost() - margin, figure_count_) != shift ? Kind::differs
             : confirmed                                                    ? Kind::slower
                                                                            : Kind::suspect;
    } else if (was_suspect && retries > 0 && !question_.finished) {
      kind = Kind::spike;
    } else if (shift == SeriesBaseline::Shift::faster) {
      kind = Kind::faster;
    } else if (question_.baseline && !baseline.knows_noise() && std::abs(excess) > 0.1) {
      kind = Kind::differs;
    }
    if (kind == Kind::same && !question_.finished) return;

    const double ratio = figure.value / before;
    auto detail =
        fmt::format("{} against {} ({})", format_value(figure.value, figure.kind), format_value(before, figure.kind),
                    ratio >= 3 ? format_figure(ratio) + " times" : fmt::format("{:+.1f}%", 100 * (ratio - 1)));
    if (kind == Kind::slower || kind == Kind::suspect) detail += " " + where(reading);
    if (kind == Kind::spike) {
      detail += " when measured again";
    } else if (was_suspect && retries > 0) {
      detail += fmt::format(", at best in {} launches", rounds.size());
    }
    for (const auto& label : disturbances_of(*find_result(*rounds.back(), reading.suite)))
      detail += ", with a " + label;
    nightly_.changes.push_back({kind, reading.cell, reading.suite, figure.name, detail, std::exp(excess),
                                on_shared_node(*rounds.back(), run_.header.nodes)});
  }

  void compare_suite(const NightResult& reading, const NightRange& range) {
    const PastSuite& past = history_.suite(reading.cell, reading.suite);
    const auto ending = std::find_if(past.endings.rbegin(), past.endings.rend(), [&](const auto& before) {
      return !question_.baseline || before.night == range.last;
    });
    compare_ending(reading, ending != past.endings.rend() ? &*ending : nullptr);

    bool all_compared = true;
    for (const auto& figure : reading.figures) {
      const auto* series = past.find(reading.ground, figure);
      const auto baseline = series != nullptr ? baseline_of(series->observations) : std::nullopt;
      if (baseline) compare_figure(reading, figure, *baseline);
      all_compared = all_compared && baseline;
    }
    if (!reading.figures.empty()) compare_grounds(reading, past, all_compared);
  }

  /// The same nodes with another placement or a lost link would otherwise start a slow baseline of their own.
  void compare_grounds(const NightResult& reading, const PastSuite& past, bool all_compared) {
    const auto is_chosen = [&](const Observation& night) {
      return question_.baseline ? night.night == *question_.baseline : !history_.nights[night.night].accepted.empty();
    };
    // On these nodes, the grounds that the user chose are right. If there are none, the first is.
    const PastSeries* right = nullptr;
    int right_claim = -1;
    const PastSeries* unlike = nullptr;
    for (const auto& series : past.series) {
      const bool chosen = std::ranges::any_of(series.observations, is_chosen);
      if (question_.baseline && !chosen) continue;
      if (series.ground != reading.ground) unlike = &series;
      const int claim = !chosen ? 0 : series.ground == reading.ground ? 2 : 1;
      if (claim > right_claim && is_same_machine(series.ground, reading.ground))
        std::tie(right, right_claim) = std::pair(&series, claim);
    }
    const auto against = [&](const PastSeries& other) {
      return fmt::format("it ran on {}; before, on {}", reading.ground, other.ground);
    };
    if (right != nullptr && right->ground != reading.ground) {
      note(Kind::missing, reading, against(*right));
    } else if (!all_compared) {
      note(Kind::not_compared, reading, unlike != nullptr ? against(*unlike) : "it has figures with no baseline yet");
    }
  }

  /// Each against the last night that had it otherwise. Nodes differ on most nights, so only the last counts for them.
  void compare_setups(const NightRange& range) {
    std::set<std::string> settled;
    for (int night = range.last; night >= range.first; --night) {
      for (auto& change : setup_changes(history_.nights[night].setup, tonight_.setup)) {
        change.last_before = history_.nights[night].run;
        if (settled.insert(change.what).second) nightly_.setup_changes.push_back(std::move(change));
      }
      settled.insert("nodes");
    }
  }

  const History& history_;
  const Run& run_;
  NightQuestion question_;
  Night tonight_;
  std::unordered_map<std::string_view, Rounds> rounds_;
  std::size_t figure_count_ = 0;
  std::set<std::tuple<std::string, std::string, std::string>> were_suspect_;
  Nightly nightly_;
};

}  // namespace

void settle_night(const History& history, std::optional<int> baseline, Run& run,
                  const std::function<void(const Strings&)>& launch_again) {
  const auto compare = [&] { run.header.nightly = NightComparer(history, run, {baseline}).compare(); };
  compare();
  // Only a suspect's retries count, and a sweep may have made them already.
  if (std::ranges::any_of(run.launches, &CellRecord::retry)) compare();
  for (auto ids = cells_to_retry(run); !ids.empty(); ids = cells_to_retry(run)) {
    const auto launches = run.launches.size();
    launch_again(ids);
    if (run.launches.size() == launches) return;
    compare();
  }
}

Nightly compare_finished(const History& history, int baseline, const Run& run) {
  return NightComparer(history, run, {baseline, true}).compare();
}

}  // namespace launchmatrix
