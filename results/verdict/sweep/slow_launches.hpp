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

/// What the twins show of a figure, and so what is asked of each.
struct SlownessTest {
  double threshold = 0;  ///< the least slowdown that it is sure to find
  double noise = 0;      ///< the standard deviation from launch to launch
  std::size_t dof = 1;   ///< of that estimate
  std::size_t twins = 1;
  double probability = 0;  ///< of naming one good twin

  /// The usual excess of `samples`: their mean, with spikes cut down.
  double level_of(std::span<const LaunchSample* const> samples) const;
  /// Whether the readings rule out a lasting slowdown by the threshold.
  bool rules_out_slowdown(std::span<const LaunchSample* const> samples) const;
};

struct Slowness {
  enum class Pattern { lasting, late, intermittent };

  Pattern pattern = Pattern::lasting;
  Suspect::State state = Suspect::State::open;
  LaunchSamples slow;
  double excess = 0;  ///< of the slow launches
};

/// Nothing if the readings are those of a good twin. `share_above` gives how often good twins exceed an excess.
std::optional<Slowness> find_slowness(const LaunchSamples& samples, const SlownessTest& test,
                                      const std::function<double(double)>& share_above);

}  // namespace launchmatrix
