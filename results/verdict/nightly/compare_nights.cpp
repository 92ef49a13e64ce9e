#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

#include "results/compare/speed.hpp"
#include "results/record/cell.hpp"
#include "results/verdict/nightly/coverage.hpp"
#include "results/verdict/nightly/figure_change.hpp"
#include "results/verdict/nightly/history.hpp"
#include "results/verdict/nightly/nightly.hpp"

namespace launchmatrix {
namespace {

class NightComparer {
 public:
  /// It writes the comparison into the header of `run`.
  NightComparer(const History& history, std::optional<int> baseline, bool finished, Run& run)
      : history_(history),
        baseline_(baseline),
        run_(run),
        nightly_(run.header.nightly),
        rounds_(launches_by_id(run)),
        context_{.one_baseline = baseline.has_value(), .finished = finished} {
    for (const auto& [cell, spikes] : history.spikes)
      all_spikes_ = {all_spikes_.nights + spikes.nights, all_spikes_.slow + spikes.slow};
  }

  void compare() {
    const auto& nights = history_.nights;
    nightly_ = {.baseline = nightly_.baseline,
                .nights = static_cast<int>(nights.size()),
                .unreadable = history_.unreadable,
                .baseline_start = nightly_.baseline_start};
    if (!baseline_) follow_baseline_start(history_, run_.header.started, nightly_);
    if (!nights.empty()) compare_results();
    nightly_.compared = true;
  }

 private:
  using Kind = Change::Kind;

  void compare_results() {
    tonight_ = night_of(run_);
    nightly_.narrower_bands = narrower_bands(history_, baseline_, tonight_);
    if (!nightly_.narrower_bands.empty()) tonight_ = night_of(run_);
    for (const auto& entry : tonight_.entries) context_.figures += entry.figures.size();
    const auto range = nights_in_force(history_, baseline_);
    if (!baseline_ && !history_.nights[range.first].accepted.whole.empty())
      nightly_.accepted = history_.nights[range.first].run;

    for (const auto& entry : tonight_.entries) compare_suite(entry);
    append(nightly_.changes, coverage_changes(history_, baseline_, run_, tonight_));
    std::ranges::stable_sort(nightly_.changes, {}, [](const Change& change) {
      return std::pair(change.kind, -std::abs(std::log(change.time_ratio > 0 ? change.time_ratio : 1)));
    });
    compare_setups(range);
  }

  void note(Kind kind, const NightResult& entry, std::string detail) {
    nightly_.changes.push_back(
        {.kind = kind, .cell = entry.cell, .suite = entry.suite, .detail = std::move(detail), .cause = entry.cause});
    // A new failure is tried once more, to tell a flaky cell from a broken one.
    nightly_.changes.back().wants_launch = kind == Kind::newly_fails && !context_.finished &&
                                           std::ranges::none_of(rounds_.at(entry.cell), &CellRecord::retry);
  }

  /// `before` is null for a suite that has not run before.
  void compare_ending(const NightResult& entry, const PastSuite::Ending* before) {
    if (entry.cause.empty()) {
      if (before != nullptr && !before->cause.empty()) note(Kind::fixed, entry, "was " + before->cause);
      return;
    }
    const auto cell = merge_rounds(rounds_.at(entry.cell));
    const SuiteResult& merged = *find_result(cell, entry.suite);
    const auto detail = entry.cause + (merged.flaky ? ", flaky" : "") + (merged.expected ? ", as expected" : "");
    if (before != nullptr && before->cause.empty()) {
      note(Kind::newly_fails, entry, fmt::format("{}; passed in {}", detail, history_.nights[before->night].run));
    } else if (merged.expected) {
      return;
    } else if (before == nullptr) {
      note(Kind::newly_fails, entry, detail + "; it is new");
    } else {
      note(Kind::still_fails, entry, detail + (before->cause == entry.cause ? "" : "; was " + before->cause));
    }
  }

  const std::string& accepted_at(const Observation& night, const CellSuite& part) const {
    return history_.nights[night.night].accepted.time_for(part);
  }

  /// From the night that the user chose, or accepted last, among those that have this figure.
  std::optional<SeriesBaseline> baseline_of(const Observations& nights, const CellSuite& part) const {
    const auto anchor = baseline_
                            ? std::ranges::find(nights, *baseline_, &Observation::night)
                            : std::ranges::max_element(nights, {}, [&](const Observation& night) -> const std::string& {
                                return accepted_at(night, part);
                              });
    if (anchor == nights.end()) return std::nullopt;
    SeriesBaseline baseline(nights, anchor - nights.begin(), baseline_ || !accepted_at(*anchor, part).empty(),
                            baseline_.has_value());
    return baseline ? std::optional(std::move(baseline)) : std::nullopt;
  }

  /// A slow GPU or pair is named, unless nearly all of them are slow.
  void add_figure_changes(const NightResult& entry, const std::vector<LaunchedFigure>& figures,
                          std::vector<std::pair<const LaunchedFigure*, Change>> changes) {
    const CellRecord& last = *rounds_.at(entry.cell).back();
    struct PartCounts {
      std::size_t all = 0;
      std::size_t slow = 0;
    };
    std::map<std::string_view, PartCounts> counts;
    for (const auto& launched : figures) counts[launched.figure.name].all += launched.figure.part ? 1 : 0;
    for (const auto& [launched, change] : changes)
      counts[launched->figure.name].slow +=
          launched->figure.part && change.time_ratio > 1 && change.kind != Kind::same ? 1 : 0;
    for (auto& [launched, change] : changes) {
      const Figure& figure = launched->figure;
      const auto [all, slow] = counts[figure.name];
      const auto where = slow == 0 || 4 * slow > 3 * all ? name_a_few(hosts_of(last))
                         : figure.part                   ? name_of_part(last, *figure.part)
                                                         : "average";
      change.detail = replace_all(change.detail, "{}", " on " + where);
      for (const auto& label : disturbances_of(*find_result(last, entry.suite))) change.detail += ", with a " + label;
      std::tie(change.cell, change.suite, change.figure) = std::tie(entry.cell, entry.suite, launched->key);
      change.shared_node = on_shared_node(last, run_.header.nodes);
      nightly_.changes.push_back(std::move(change));
    }
  }

  void compare_suite(const NightResult& entry) {
    const PastSuite& past = history_.suite(entry.cell, entry.suite);
    const auto ending = std::find_if(past.endings.rbegin(), past.endings.rend(),
                                     [&](const auto& before) { return !baseline_ || before.night == baseline_; });
    compare_ending(entry, ending != past.endings.rend() ? &*ending : nullptr);

    const Rounds& rounds = rounds_.at(entry.cell);
    const auto own = history_.spikes.contains(entry.cell) ? history_.spikes.at(entry.cell) : Spikes();
    context_.spike_share = Spikes{all_spikes_.nights - own.nights, all_spikes_.slow - own.slow}.share();
    const auto hardware = past.known_hardware(entry);
    const auto figures = launched_figures(rounds, entry.suite, nightly_.narrower_bands);
    std::vector<std::pair<const LaunchedFigure*, Change>> changes;
    bool all_compared = true;
    bool lacks_baseline = false;
    for (const auto& launched : figures) {
      const auto* series = past.find(hardware, launched.key, launched.figure.kind);
      const auto baseline =
          series != nullptr ? baseline_of(series->observations, {entry.cell, entry.suite}) : std::nullopt;
      ++(baseline ? nightly_.figures : nightly_.uncompared);
      all_compared = all_compared && baseline;
      lacks_baseline = lacks_baseline || (series != nullptr && !baseline && !baseline_);
      if (!baseline) continue;
      nightly_.assumed_noise += baseline->knows_noise() ? 0 : 1;
      auto change = change_of(launched, *baseline, context_);
      // Launches that fail give no figure, and must not be repeated without end.
      change.wants_launch = change.wants_launch && std::cmp_less(std::ranges::count(rounds, true, &CellRecord::retry),
                                                                 2 + 2 * launched.retry_costs.size());
      if (!change.detail.empty() && (change.kind != Kind::same || change.wants_launch || !launched.figure.part))
        changes.emplace_back(&launched, std::move(change));
    }
    add_figure_changes(entry, figures, std::move(changes));
    if (lacks_baseline && entry.cause.empty() && !std::ranges::all_of(rounds, &CellRecord::retry)) {
      note(Kind::no_baseline, entry, "on every earlier night it failed, had a busy GPU or was not compared");
    } else if (!figures.empty()) {
      compare_hardware(entry, hardware, past, all_compared);
    }
  }

  /// Reports a changed hardware key. The same nodes with another placement or a lost link would otherwise start a slow
  /// baseline of their own.
  void compare_hardware(const NightResult& entry, const HardwareKey& hardware, const PastSuite& past,
                        bool all_compared) {
    const CellSuite part(entry.cell, entry.suite);
    const auto is_chosen = [&](const Observation& night) {
      return baseline_ ? night.night == *baseline_ : !accepted_at(night, part).empty();
    };
    // On the same hardware, the expected hardware key is one that the user chose or accepted, or else the first seen.
    const PastSeries* right = nullptr;
    int right_claim = -1;
    const PastSeries* unlike = nullptr;
    for (const auto& series : past.series) {
      const bool chosen = std::ranges::any_of(series.observations, is_chosen);
      if (baseline_ && !chosen) continue;
      if (series.hardware != hardware) unlike = &series;
      const int claim = !chosen ? 0 : series.hardware == hardware ? 2 : 1;
      if (claim > right_claim && series.hardware.is_same_hardware(hardware))
        std::tie(right, right_claim) = std::pair(&series, claim);
    }
    const auto against = [&](const PastSeries& other) {
      return fmt::format("it ran on {}; before, on {}", hardware.describe(), other.hardware.describe());
    };
    if (right != nullptr && right->hardware != hardware) {
      note(Kind::missing, entry, against(*right));
    } else if (!all_compared && unlike != nullptr && right == nullptr) {
      note(Kind::no_baseline, entry, against(*unlike));
    } else if (!all_compared) {
      note(Kind::not_compared, entry, "it has figures with no baseline yet");
    }
  }

  /// Compares each setup entry with the last night on which it differed. The nodes differ on most nights, so they are
  /// compared with the last night only.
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
  std::optional<int> baseline_;
  const Run& run_;
  Nightly& nightly_;
  std::unordered_map<std::string_view, Rounds> rounds_;
  NightContext context_;
  Spikes all_spikes_;
  Night tonight_;
};

}  // namespace

void compare_night(const History& history, std::optional<int> baseline, Run& run) {
  NightComparer(history, baseline, false, run).compare();
}

Nightly compare_finished(const History& history, std::optional<int> baseline, Run run) {
  NightComparer(history, baseline, true, run).compare();
  return run.header.nightly;
}

}  // namespace launchmatrix
