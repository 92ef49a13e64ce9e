#pragma once

#include "support/text.hpp"

namespace launchmatrix {

/// NCCL 2.27 and 2.28 log this failure at level INFO, and continue without NVLink SHARP.
inline bool reports_nvls_failure(std::string_view line) { return line.contains("Failed to bind NVLink SHARP"); }

/// The transports that the "... via ..." lines of an NCCL log name from the offset `first` on, each once, and the state
/// of NVLink SHARP. libfabric over TCP is NET/Socket, although the plugin has the same name as over a fabric.
Strings transports_in_log(std::string_view log, std::size_t first = 0);

}  // namespace launchmatrix
