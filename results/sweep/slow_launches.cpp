#include "results/sweep/slow_launches.hpp"

#include <cmath>
#include <ranges>

#include "results/statistics.hpp"

namespace launchmatrix {
namespace {

/// The chance that one look at a twin that is slow by exactly the threshold clears it.
constexpr double miss_chance = 0.005;
/// Nothing is named for less than this share of the threshold, which leaves room for the noise.
constexpr double min_share_of_threshold = 0.7;
/// Spikes that good twins would have with less than this chance are worth more launches.
constexpr double suspicious_chance = 0.005;
constexpr std::size_t min_slow_launches = 3;
constexpr std::ptrdiff_t max_retries = 20;

using ReadingSpan = std::span<const Reading* const>;

Samples excesses_of(ReadingSpan readings) {
  Samples excesses;
  for (const auto* reading : readings) excesses.push_back(reading->excess);
  return excesses;
}

Readings above(ReadingSpan readings, double excess) {
  Readings slow;
  std::ranges::copy_if(readings, std::back_inserter(slow), [&](const Reading* one) { return one->excess > excess; });
  return slow;
}

bool is_retry(const Reading* reading) { return reading->launch->retry; }

class SlownessSearch {
 public:
  SlownessSearch(const Readings& readings, const SlownessTest& test, const std::function<double(double)>& share_above)
      : readings_(readings), test_(test), share_above_(share_above) {
    // The lower quartile is 0.67 deviations below the usual level, and a spike is 3.5 above it.
    spike_above_ = std::max(test.threshold, quantile(excesses_of(readings), 0.25) + 4.2 * test.noise);
  }

  std::optional<Slowness> search() const {
    for (const auto& [slowness, chance] : {lasting(readings_), late(readings_), intermittent(readings_)}) {
      if (slowness.slow.size() >= min_slow_launches && chance < test_.chance)
        return Slowness{slowness.pattern, Suspicion::State::confirmed, slowness.slow, slowness.excess};
    }
    // A twin that was cleared once is launched again only as a control, and its doubt must not open again for that.
    const auto retries_at_end = std::ranges::find_if_not(std::views::reverse(readings_), is_retry) - readings_.rbegin();
    std::optional<Slowness> doubt;
    for (auto count = std::max<std::size_t>(readings_.size() - retries_at_end, 1); count <= readings_.size(); ++count) {
      doubt = doubt_about(ReadingSpan(readings_).first(count));
      if (!doubt) return std::nullopt;
    }
    if (retries_at_end < max_retries) return doubt;
    // Spikes that so many launches have not confirmed are what the unluckiest of many good twins has.
 if (doubt->excess < test_.threshold || doubt->pattern == Slowness::Pattern::intermittent) return std::nullopt;
    doubt->state = Suspicion::State::unsettled;
    return doubt;
  }

 private:
  struct Candidate {
    Slowness slowness;
    double chance = 1;  ///< that a good twin's launches are as slow
  };

  std::optional<Slowness> doubt_about(ReadingSpan readings) const {
    if (!test_.rules_out_slowdown(readings)) return lasting(readings).slowness;
    if (auto streak = late(readings).slowness; !std::ranges::all_of(streak.slow, is_retry)) return streak;
    const auto [spikes, chance] = intermittent(readings);
    const bool is_suspicious = spikes.slow.size() >= 2 && chance < suspicious_chance && !std::ranges::all_of(spikes.slow, is_retry);
 return is_suspicious ? std::optional(spikes) : std::nullopt;
  }

  Candidate lasting(ReadingSpan readings) const {
    const double level = test_.level_of(readings);
    Candidate found{{.slow = above(readings, level / 2), .excess = level}};
    const auto slow = found.slowness.slow.size();
    if (level >= min_share_of_threshold * test_.threshold && 2 * slow > readings.size() &&
        !test_.rules_out_slowdown(readings))
      found.chance = binomial_tail(slow, readings.size(), share_above_(level / 2));
    return found;
  }

  Candidate late(ReadingSpan readings) const {
    const auto is_spike = [&](const Reading* reading) { return reading->excess > spike_above_; };
    const auto streak =
        readings.last(std::ranges::find_if_not(std::views::reverse(readings), is_spike) - readings.rbegin());
    auto found = intermittent(streak);
    found.slowness.pattern = Slowness::Pattern::late;
    found.chance *= static_cast<double>(readings.size());  // a streak could have begun at any launch
    return found;
  }

  Candidate intermittent(ReadingSpan readings) const {
    Candidate found{{.pattern = Slowness::Pattern::intermittent, .slow = above(readings, spike_above_)}};
    const auto& slow = found.slowness.slow;
    if (slow.empty()) return found;
    found.slowness.excess = median(excesses_of(slow));
    found.chance = binomial_tail(slow.size(), readings.size(), share_above_(spike_above_));
    return found;
  }

  const Readings& readings_;
  const SlownessTest& test_;
  const std::function<double(double)>& share_above_;
  double spike_above_ = 0;
};

}  // namespace

double SlownessTest::level_of(ReadingSpan readings) const {
  auto excesses = excesses_of(readings);
  const double middle = median(excesses);
  for (double& excess : excesses) excess = std::clamp(excess, middle - 2 * noise, middle + 2 * noise);
  return mean(excesses);
}

bool SlownessTest::rules_out_slowdown(ReadingSpan readings) const {
  const double error =
      noise * std::sqrt(1 / static_cast<double>(readings.size()) + 1 / static_cast<double>(twins + readings.size()));
  return level_of(readings) < threshold - student_limit(miss_chance, freedom) * error;
}

std::optional<Slowness> find_slowness(const Readings& readings, const SlownessTest& test,
                                      const std::function<double(double)>& share_above) {
  return SlownessSearch(readings, test, share_above).search();
}

}  // namespace launchmatrix
