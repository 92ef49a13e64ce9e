#pragma once

// Decides from the launches of one node, GPU or link whether it is slower than its twins. Excesses are differences of
// logarithms, so 0.1 is a slowdown of about 10%.

#include <functional>
#include <span>

#include "results/verdict/sweep/swept_cell.hpp"

namespace launchmatrix {

/// One figure of one launch.
struct LaunchSample {
  const NodeSetResults* node_set = nullptr;
  const CellRecord* launch = nullptr;
  std::size_t index = 0;  ///< in `figures_of` the suite's result
  double cost = 0;
  double excess = 0;  ///< over what its twins have
};

/// In the order of their rounds.
using LaunchSamples = std::vector<const LaunchSample*>;

/// The parameters of the test for one figure, as estimated from the twins.
struct SlownessTest {
  double threshold = 0;  ///< the least slowdown that it is sure to find
  double noise = 0;      ///< the standard deviation from launch to launch
  std::size_t dof = 1;   ///< the degrees of freedom of `noise`
  std::size_t twins = 1;
  double probability = 0;  ///< the false positive rate for one healthy twin

  /// The winsorized mean of the samples' excesses.
  double level_of(std::span<const LaunchSample* const> samples) const;
  /// Whether a one-sided t-test rules out a lasting slowdown as large as the threshold.
  bool rules_out_slowdown(std::span<const LaunchSample* const> samples) const;
};

struct Slowness {
  enum class Pattern { lasting, late, intermittent };

  Pattern pattern = Pattern::lasting;
  Suspect::State state = Suspect::State::open;
  LaunchSamples slow;
  double excess = 0;  ///< of the slow launches
};

/// Nothing if the samples fit a healthy twin. `share_above` gives how often healthy twins exceed an excess.
std::optional<Slowness> find_slowness(const LaunchSamples& samples, const SlownessTest& test,
                                      const std::function<double(double)>& share_above);

}  // namespace launchmatrix
