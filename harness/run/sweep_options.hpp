#pragma once

#include "harness/run/launch_queue.hpp"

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

/// The sweep of a run that is resumed. Throws InputError if one is `asked` for again, and differs.
Sweep resumed_sweep(const Sweep& stored, const Sweep& asked);

/// Notes in `sweep` which of `cells` it takes. Throws InputError if one of its options has none.
void choose_swept_cells(Sweep& sweep, const std::vector<Cell>& cells);

/// Throws InputError if `sweep` cannot be run at `site`.
void require_sweep_fits(const Sweep& sweep, const Site& site, const std::vector<Cell>& cells);

}  // namespace launchmatrix
