#pragma once

#include "results/statistics.hpp"

namespace launchmatrix {

/// A figure on one earlier night.
struct Observation {
  enum class Mark : char {
    usual,
    bad,     ///< from a busy GPU or a failed suite, suspect and not measured again, or never compared
    slower,  ///< found slower than its baseline
  };

  float cost = 0;  ///< see Figure::cost
  int night = 0;
  Mark mark = Mark::usual;
};

using Observations = std::vector<Observation>;

/// What one figure's history leads us to expect of it.
class SeriesBaseline {
 public:
  /// The baseline starts at `history[anchor]`, which counts however it is marked if it was `chosen` by the user.
  /// With `alone`, it is that night alone. The other nights still tell the noise.
  SeriesBaseline(const Observations& history, std::size_t anchor, bool chosen, bool alone);

  /// False if no night is fit to be one.
  explicit operator bool() const { return level_.count > 0; }
  double cost() const { return level_.centre; }
  /// Until then, the noise is assumed.
  bool knows_noise() const { return freedom_ >= 4; }

  enum class Shift { none, slower, faster };
  /// For tonight's `cost`, among that many `figures`.
  Shift shift(double cost, std::size_t figures) const;

 private:
  bool exceeds(double sign, double cost, double chance) const;
  double limit(double chance, double draws) const;

  Scatter level_;
  double noise_ = 0;
  std::size_t freedom_ = 0;
  Scatter start_;        ///< its first nights' level, and the noise from one night to the next
  Observations recent_;  ///< the last two
};

}  // namespace launchmatrix
