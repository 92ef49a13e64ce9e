#pragma once

#include "harness/site.hpp"

namespace launchmatrix {

/// A line for each node in each partition, with its name, partition, state and reason, as the functions below read it.
/// `options` go to sinfo. Nothing if it does not answer.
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
