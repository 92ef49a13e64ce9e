#include "results/verdict/nightly/figure_change.hpp"

#include <fmt/format.h>

#include <cmath>

namespace launchmatrix {
namespace {

using Kind = Change::Kind;

/// A slow launch is measured again this often, and an alarm takes all of them.
constexpr std::size_t retries_of_a_suspect = 2;
/// The retries for a figure that was slow more than once, tonight or lately, to estimate its spike rate.
constexpr std::size_t retries_for_a_rate = 8;
constexpr std::size_t min_spikes = 3;
constexpr double min_spike_share = 0.02;
/// The chance of a false alarm for spikes in a night, which all of its figures share.
constexpr double false_spike_alarm_rate = 0.002;
/// Spikes that are rarer than this, and no alarm, leave their figure unproven.
constexpr double unsettled_p_value = 0.03;
/// One launch scatters more than a night's median, so by itself it counts only from this much.
constexpr double min_spike_size = 0.10;
/// About log(1.5): even while the noise is unknown, a 50% slowdown is not put down to it.
constexpr double beyond_any_noise = 0.4;
/// Against one baseline run whose noise is unknown, a difference of about 10% is shown without an alarm.
constexpr double min_unjudged_difference = 0.1;

class FigureJudge {
 public:
  FigureJudge(const LaunchedFigure& launched, const SeriesBaseline& baseline, const NightContext& night)
      : figure_(launched.figure),
        baseline_(baseline),
        night_(night),
        retries_(launched.retry_costs.size()),
        costs_(launched.planned_costs) {
    append(costs_, launched.retry_costs);
    const auto exceeded = level_in_doubt(figure_.cost());
    level_ = exceeded.value_or(baseline.cost());
    const auto is_slow = [&](double cost) {
      return (exceeded || cost - level_ > min_spike_size) && level_in_doubt(cost);
    };
    std::ranges::copy_if(costs_, std::back_inserter(slow_costs_), is_slow);
    // Retries are made for other figures too, and must not raise doubts about this one.
    began_slow_ = std::ranges::any_of(launched.planned_costs, is_slow);
    stayed_slow_ = exceeded && std::ranges::all_of(launched.retry_costs, is_slow);
    best_cost_ = std::min(figure_.cost(), retries_ > 0 ? std::ranges::min(launched.retry_costs) : figure_.cost());
  }

  Change judge() const {
    if (stayed_slow_) return judge_lasting();
    if (!night_.finished && (began_slow_ || baseline_.was_intermittent_lately())) return judge_spikes();
    const bool differs =
        night_.one_baseline && !baseline_.knows_noise() && std::abs(figure_.cost() - level_) > min_unjudged_difference;
    const bool is_faster =
        !is_negligible(figure_.cost(), level_) && baseline_.is_faster(figure_.cost(), night_.figures);
    return change(is_faster ? Kind::faster : differs ? Kind::differs : Kind::same, figure_.cost(), "");
  }

 private:
  bool is_negligible(double cost, double level) const {
    return figure_.kind == Figure::Kind::microseconds && std::abs(std::exp(cost) - std::exp(level)) < min_step_us;
  }

  std::optional<double> level_exceeded(double cost) const {
    const auto level = baseline_.level_exceeded(cost, night_.figures);
    return level && !is_negligible(cost, *level) ? level : std::nullopt;
  }

  /// The same, or the baseline if `cost` is so far above it that a few scattered nights cannot excuse it.
  std::optional<double> level_in_doubt(double cost) const {
    if (const auto level = level_exceeded(cost)) return level;
    const bool is_large = cost - baseline_.cost() > beyond_any_noise && !is_negligible(cost, baseline_.cost());
    return is_large && !baseline_.knows_noise() ? std::optional(baseline_.cost()) : std::nullopt;
  }

  Change judge_lasting() const {
    const auto detail = retries_ > 0 ? fmt::format("{{}}, at best in {} launches", costs_.size()) : "{}";
    const bool wants_launch = !night_.finished && retries_ < retries_of_a_suspect;
    // Tonight's launches may show more noise than was assumed.
    const double margin = baseline_.knows_noise() ? 0 : 2 * (std::ranges::max(costs_) - std::ranges::min(costs_));
    if (level_exceeded(best_cost_ - margin))
      return change(wants_launch ? Kind::suspect : Kind::slower, best_cost_, detail, wants_launch);
    return change(night_.finished ? Kind::differs : Kind::suspect, best_cost_, detail, wants_launch);
  }

  Change judge_spikes() const {
    const auto recent = baseline_.recent_spikes();
    const auto slow = slow_costs_.size();
    const bool wants_launch =
        retries_ < (slow + recent.slow >= 2 || !began_slow_ ? retries_for_a_rate : retries_of_a_suspect);
    if (slow == 0) return change(Kind::same, figure_.cost(), "", wants_launch);

    const double cost = median(slow_costs_);
    const double share = std::max({min_spike_share, night_.spike_share, baseline_.earlier_spikes().share()});
    const double probability = std::min(binomial_tail(slow, costs_.size(), share),
                                        binomial_tail(slow + recent.slow, costs_.size() + recent.nights, share));
    const bool can_tell = baseline_.knows_noise() || cost - level_ > 2 * beyond_any_noise;
    const auto detail =
        fmt::format("{{}}, in {} of {} launches{}", slow, costs_.size(),
                    recent.slow > 0 ? fmt::format(" and on {} of the last {} nights", recent.slow, recent.nights) : "");
    if (can_tell && slow + recent.slow >= min_spikes &&
        2 * probability < false_spike_alarm_rate / static_cast<double>(night_.figures))
      return change(Kind::intermittent, cost, detail);
    const bool is_unsettled = wants_launch ? slow >= 2 || retries_ == 0
                                           : can_tell && slow >= min_spikes &&
                                                 binomial_tail(slow, costs_.size(), share) <
                                                     unsettled_p_value / static_cast<double>(night_.figures);
    return change(is_unsettled ? Kind::suspect : Kind::spike, cost, detail, wants_launch);
  }

  Change change(Kind kind, double cost, const std::string& more, bool wants_launch = false) const {
    if (kind == Kind::same && !night_.finished && !wants_launch) return {};
    const double value = value_at_cost(cost, figure_.kind);
    const double before = value_at_cost(level_, figure_.kind);
    const double ratio = value / before;
    return {.kind = kind,
            .detail = fmt::format(
                "{} against {}{} ({}){}", format_value(value, figure_.kind), format_value(before, figure_.kind),
                level_ == baseline_.cost() ? "" : " on the last nights",
                ratio >= 3 ? format_figure(ratio) + " times" : fmt::format("{:+.1f}%", 100 * (ratio - 1)), more),
            .time_ratio = std::exp(cost - level_),
            .wants_launch = wants_launch};
  }

  const Figure& figure_;
  const SeriesBaseline& baseline_;
  const NightContext& night_;
  std::size_t retries_;
  Samples costs_;
  Samples slow_costs_;
  double level_ = 0;
  double best_cost_ = 0;
  bool began_slow_ = false;
  bool stayed_slow_ = false;
};

}  // namespace

Change change_of(const LaunchedFigure& launched, const SeriesBaseline& baseline, const NightContext& night) {
  return FigureJudge(launched, baseline, night).judge();
}

}  // namespace launchmatrix
