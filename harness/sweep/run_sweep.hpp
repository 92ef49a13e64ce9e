#pragma once

#include "harness/execution/scheduler.hpp"

namespace launchmatrix {

/// The options of `run` and `submit` that choose a sweep, as typed.
struct SweepOptions {
  bool each_node = false;
  bool pairs = false;
  std::string nodelist;
  std::string duration;
};

/// Throws InputError.
Sweep sweep_of(const SweepOptions& options);

}  // namespace launchmatrix
