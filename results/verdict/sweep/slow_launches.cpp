#include "results/verdict/sweep/slow_launches.hpp"

#include <cmath>
#include <ranges>

#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

/// The false negative rate of one test of a twin that is slow by exactly the threshold.
constexpr double miss_rate = 0.005;
/// A lasting slowdown is reported only from this share of the threshold, which leaves room for the noise.
constexpr double min_share_of_threshold = 0.7;
/// Spikes with a p-value below this get more launches.
constexpr double suspect_p_value = 0.005;
constexpr std::size_t min_slow_launches = 3;
constexpr std::ptrdiff_t max_retries = 20;
/// A spike is 3.5 standard deviations above the median, and so this many above the lower quartile.
constexpr double spike_stddevs = 4.2;
/// `level_of` clamps samples to this many standard deviations from their median, so that spikes do not move it.
constexpr double winsor_stddevs = 2;

using SampleSpan = std::span<const LaunchSample* const>;

Samples excesses_of(SampleSpan samples) { return list_of<Samples>(samples, &LaunchSample::excess); }

LaunchSamples above(SampleSpan samples, double excess) {
  LaunchSamples slow;
  std::ranges::copy_if(samples, std::back_inserter(slow),
                       [&](const LaunchSample* one) { return one->excess > excess; });
  return slow;
}

bool is_retry(const LaunchSample* sample) { return sample->launch->retry; }

class SlownessSearch {
 public:
  SlownessSearch(const LaunchSamples& samples, const SlownessTest& test,
                 const std::function<double(double)>& share_above)
      : samples_(samples), test_(test), share_above_(share_above) {
    spike_above_ = std::max(test.threshold, quantile(excesses_of(samples), 0.25) + spike_stddevs * test.noise);
  }

  std::optional<Slowness> search() const {
    for (const auto& [slowness, probability] : {lasting(samples_), late(samples_), intermittent(samples_)}) {
      if (slowness.slow.size() >= min_slow_launches && probability < test_.probability)
        return Slowness{slowness.pattern, Suspect::State::confirmed, slowness.slow, slowness.excess};
    }
    // A twin that was cleared is launched again only as a control. Those retries must not make it a suspect again.
    const auto retries_at_end = std::ranges::find_if_not(std::views::reverse(samples_), is_retry) - samples_.rbegin();
    std::optional<Slowness> doubt;
    for (auto count = std::max<std::size_t>(samples_.size() - retries_at_end, 1); count <= samples_.size(); ++count) {
      doubt = doubt_about(SampleSpan(samples_).first(count));
      if (!doubt) return std::nullopt;
    }
    if (retries_at_end < max_retries) return doubt;
    // Spikes that are unconfirmed after so many retries are put down to chance.
    if (doubt->excess < test_.threshold || doubt->pattern == Slowness::Pattern::intermittent) return std::nullopt;
    doubt->state = Suspect::State::unsettled;
    return doubt;
  }

 private:
  struct Candidate {
    Slowness slowness;
    double probability = 1;  ///< that a good twin's launches are as slow
  };

  std::optional<Slowness> doubt_about(SampleSpan samples) const {
    if (!test_.rules_out_slowdown(samples)) return lasting(samples).slowness;
    if (auto streak = late(samples).slowness; !std::ranges::all_of(streak.slow, is_retry)) return streak;
    const auto [spikes, probability] = intermittent(samples);
    const bool is_suspicious =
        spikes.slow.size() >= 2 && probability < suspect_p_value && !std::ranges::all_of(spikes.slow, is_retry);
    return is_suspicious ? std::optional(spikes) : std::nullopt;
  }

  Candidate lasting(SampleSpan samples) const {
    const double level = test_.level_of(samples);
    Candidate found{{.slow = above(samples, level / 2), .excess = level}};
    const auto slow = found.slowness.slow.size();
    if (level >= min_share_of_threshold * test_.threshold && 2 * slow > samples.size() &&
        !test_.rules_out_slowdown(samples))
      found.probability = binomial_tail(slow, samples.size(), share_above_(level / 2));
    return found;
  }

  Candidate late(SampleSpan samples) const {
    const auto is_spike = [&](const LaunchSample* sample) { return sample->excess > spike_above_; };
    const auto streak =
        samples.last(std::ranges::find_if_not(std::views::reverse(samples), is_spike) - samples.rbegin());
    auto found = intermittent(streak);
    found.slowness.pattern = Slowness::Pattern::late;
    found.probability *= static_cast<double>(samples.size());  // a streak could have begun at any launch
    return found;
  }

  Candidate intermittent(SampleSpan samples) const {
    Candidate found{{.pattern = Slowness::Pattern::intermittent, .slow = above(samples, spike_above_)}};
    const auto& slow = found.slowness.slow;
    if (slow.empty()) return found;
    found.slowness.excess = median(excesses_of(slow));
    found.probability = binomial_tail(slow.size(), samples.size(), share_above_(spike_above_));
    return found;
  }

  const LaunchSamples& samples_;
  const SlownessTest& test_;
  const std::function<double(double)>& share_above_;
  double spike_above_ = 0;
};

}  // namespace

double SlownessTest::level_of(SampleSpan samples) const {
  auto excesses = excesses_of(samples);
  const double middle = median(excesses);
  for (double& excess : excesses)
    excess = std::clamp(excess, middle - winsor_stddevs * noise, middle + winsor_stddevs * noise);
  return mean(excesses);
}

bool SlownessTest::rules_out_slowdown(SampleSpan samples) const {
  const double error =
      noise * std::sqrt(1 / static_cast<double>(samples.size()) + 1 / static_cast<double>(twins + samples.size()));
  return level_of(samples) < threshold - t_quantile(miss_rate, dof) * error;
}

std::optional<Slowness> find_slowness(const LaunchSamples& samples, const SlownessTest& test,
                                      const std::function<double(double)>& share_above) {
  return SlownessSearch(samples, test, share_above).search();
}

}  // namespace launchmatrix
