#pragma once

#include <vector>

#include "results/causes/causes.hpp"

namespace launchmatrix {

// The cause table, one function and one file for each area.

std::vector<Cause> placement_causes();
std::vector<Cause> peer_access_causes();
std::vector<Cause> mpi_causes();
std::vector<Cause> mps_causes();
std::vector<Cause> network_causes();
std::vector<Cause> node_causes();
std::vector<Cause> scheduler_causes();
std::vector<Cause> set_up_causes();
std::vector<Cause> symptom_causes();
std::vector<Cause> speed_causes();
std::vector<Cause> harmless_causes();

}  // namespace launchmatrix
