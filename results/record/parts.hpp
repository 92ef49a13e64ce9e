#pragma once

#include "results/record/cell.hpp"

namespace launchmatrix {

/// Those of the launch's ranks that make up `part`, in its order. A rank that left no record is left out.
std::vector<const Rank*> ranks_of_part(const CellRecord& launch, const Part& part);

/// "rank 2 (GPU-1a2b3c4d) on n1", "the pair rank 0 on n1 and rank 4 on n2", or for all ranks of a node its name.
std::string name_of_part(const CellRecord& launch, const Part& part);

}  // namespace launchmatrix
