#pragma once

#include "results/record/rank.hpp"

namespace launchmatrix {

/// One line for each rank, then one for each GPU that any of them sees.
std::string format_ranks(const std::vector<Rank>& ranks, std::string_view indent);

}  // namespace launchmatrix
