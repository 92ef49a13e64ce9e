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

/// The sweep of a resumed run. Throws InputError if `asked` has sweep options that differ from the `stored` ones.
Sweep resumed_sweep(const Sweep& stored, const Sweep& asked);

/// Records in `sweep` which of `cells` it runs. Throws InputError if --each-node or --pairs has no cell to run.
void choose_swept_cells(Sweep& sweep, const std::vector<Cell>& cells);

/// Throws InputError if `sweep` cannot be run at `site`.
void require_sweep_fits(const Sweep& sweep, const Site& site, const std::vector<Cell>& cells);

}  // namespace launchmatrix
