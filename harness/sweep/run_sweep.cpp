#include "harness/sweep/run_sweep.hpp"

#include "launchers/host_list.hpp"

namespace launchmatrix {

Sweep sweep_of(const SweepOptions& options) {
  return {options.each_node, options.pairs, expand_host_list(options.nodelist),
          options.duration.empty() ? 0 : parse_duration(options.duration)};
}

}  // namespace launchmatrix
