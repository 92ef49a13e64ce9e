#pragma once

#include <optional>

#include "support/statistics.hpp"

namespace launchmatrix {

/// A figure on one earlier night.
struct Observation {
  enum class Mark : char {
    normal,
    bad,           ///< from a busy GPU or a failed suite, suspect and not measured again, or never compared
    slower,        ///< found slower than its baseline
    spike,         ///< slow in one launch, and normal when measured again
    intermittent,  ///< slow in more launches than chance explains
  };

  float cost = 0;  ///< see Figure::cost
  int night = 0;
  Mark mark = Mark::normal;

  bool is_normal() const { return mark == Mark::normal || mark == Mark::spike; }
};

using Observations = std::vector<Observation>;

/// On how many nights a figure was slow in some of its launches only.
struct Spikes {
  std::size_t nights = 0;
  std::size_t slow = 0;

  double share() const { return static_cast<double>(slow) / static_cast<double>(nights + 1); }
};

/// What one figure's history leads us to expect of it.
class SeriesBaseline {
 public:
  /// The baseline starts at `history[anchor]`, which counts however it is marked if it was `chosen` by the user.
  /// With `alone`, it is that night alone. The other nights still tell the noise.
  SeriesBaseline(const Observations& history, std::size_t anchor, bool chosen, bool alone);

  /// False if no night can serve as a baseline.
  explicit operator bool() const { return level_.count > 0; }
  double cost() const { return level_.mean; }
  /// Whether there are enough nights to estimate the noise. Otherwise a fixed noise is assumed.
  bool knows_noise() const { return dof_ >= 4; }

  /// The level that tonight's `cost`, which is one of that many `figures`, is slower than: the baseline's, or that of
  /// the last nights. Nothing if it is not slower.
  std::optional<double> level_exceeded(double cost, std::size_t figures) const;
  bool is_faster(double cost, std::size_t figures) const;

  Spikes recent_spikes() const { return recent_spikes_; }
  /// The spikes before the recent nights, without the nights that raised an alarm.
  Spikes earlier_spikes() const { return earlier_spikes_; }
  bool was_intermittent_lately() const;

 private:
  bool exceeds(double sign, double cost, double probability) const;
  double limit(double probability, double draws) const;

  NormalFit level_;
  double noise_ = 0;
  std::size_t dof_ = 0;
  NormalFit start_;      ///< its first nights' level, and the noise from one night to the next
  NormalFit latest_;     ///< the same for the last normal nights
  Observations recent_;  ///< the last two
  Spikes recent_spikes_;
  Spikes earlier_spikes_;
};

}  // namespace launchmatrix
