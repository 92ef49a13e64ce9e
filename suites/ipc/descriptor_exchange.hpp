#pragma once

#include "suites/worker/world.hpp"

namespace launchmatrix {

/// Collective: gives `descriptor` to the other ranks of the node, and returns theirs by local rank.
std::vector<Fd> exchange_descriptors(const World& world, int descriptor);

}  // namespace launchmatrix
