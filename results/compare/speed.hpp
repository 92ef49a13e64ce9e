#pragma once

#include <optional>

#include "results/record/cell.hpp"

namespace launchmatrix {

/// How many times as long `first` takes as `second`: the geometric mean over the figures that both have.
/// Nothing if there is none.
std::optional<double> time_ratio(const SuiteResult& first, const SuiteResult& second);

/// Within this, two speeds are a tie however steady they are.
inline constexpr double min_difference = 0.03;

struct SpeedGap {
  enum class Evidence { too_few_launches, other_nodes, within_noise, beyond_noise };

  double ratio = 1;  ///< the first cell's time over the second's
  Evidence evidence = Evidence::too_few_launches;
};

ENUM_NAMES(SpeedGap::Evidence, "too few launches", "other nodes", "within noise", "beyond noise")

/// Compares the rounds that passed, in one suite and benchmark, or over all if those are empty.
/// Nothing if they have no figure in common.
std::optional<SpeedGap> speed_gap(const Rounds& first, const Rounds& second, const std::string& suite = "",
                                  const std::string& name = "");

/// Whether any of the cell's nodes may run other jobs too.
bool on_shared_node(const CellRecord& cell, const Nodes& nodes);

/// The hosts that the cell's ranks ran on, sorted.
Strings hosts_of(const CellRecord& cell);

}  // namespace launchmatrix
