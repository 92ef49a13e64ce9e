#pragma once

#include <map>

#include "support/enum_names.hpp"

namespace launchmatrix {

enum class LimitKind {
  min_bandwidth,
  min_bus_bandwidth,
  max_latency,
  min,
  max,
  transport,
  gpus_per_node,
  model,
  driver,
  min_driver
};
ENUM_NAMES(LimitKind, "min_bandwidth", "min_bus_bandwidth", "max_latency", "min", "max", "transport", "gpus_per_node",
           "model", "driver", "min_driver")

/// One demand of an entry in a matrix's `limits`, with what that entry selects.
struct Limit {
  std::string text;  ///< as reports show it
  LimitKind kind = LimitKind::min;
  double bound = 0;  ///< in GB/s, microseconds, GPUs or the metric's own unit
  Strings wanted;    ///< the transports, models or driver versions, of which any will do
  std::map<std::string, Strings> cells;
  std::string suite;
  Strings figures;  ///< the names of its series, or of its metric
  std::vector<std::size_t> sizes;
};

}  // namespace launchmatrix
