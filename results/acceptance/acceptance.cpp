#include "results/acceptance/acceptance.hpp"

#include "results/json_fields.hpp"

namespace launchmatrix {

DEFINE_JSON(Limit, text, kind, bound, wanted, cells, suite, figures, sizes)

void assess_acceptance(const Run& /*run*/, const std::vector<CellRecord>& /*cells*/, Assessment& /*assessment*/) {}

}  // namespace launchmatrix
