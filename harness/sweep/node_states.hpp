#pragma once

#include "harness/site.hpp"

namespace launchmatrix {

/// The format of the `sinfo --Node` table that the functions below read.
inline constexpr const char* node_state_format = "%N %P %T %E";

/// That table for all nodes, asked with further `options`; nothing if sinfo does not answer.
std::optional<std::string> read_node_states(const Strings& options = {});

/// The nodes of `partitions`, which are separated by commas, or else of the default partition.
Strings nodes_in_partition(std::string_view table, const std::optional<std::string>& partitions);

/// Why each of `listed` that a new job cannot have is out of reach. A busy node is worth waiting for, and a reserved
/// one only `with_reservation`.
std::map<std::string, std::string> unavailable_nodes(std::string_view table, const Strings& listed,
                                                     bool with_reservation);

/// Notes in `sweep` the listed nodes that `site` lacks, and those of its nodes that the survey found unfit.
void note_unfit_nodes(Sweep& sweep, const Site& site, bool gpus);

}  // namespace launchmatrix
