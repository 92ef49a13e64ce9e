#pragma once

#include <set>
#include <string>
#include <string_view>

namespace launchmatrix {

/// Numbers of CPUs, NUMA nodes or ranks.
using IndexSet = std::set<int>;

/// Reads and writes Linux's list form, "0-3,8".
IndexSet parse_indices(std::string_view list);
std::string format_indices(const IndexSet& indices);

bool intersects(std::string_view list, const IndexSet& indices);

/// The CPUs that the calling thread may run on.
IndexSet own_cpus();

}  // namespace launchmatrix
