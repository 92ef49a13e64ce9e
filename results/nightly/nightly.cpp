#include "results/nightly/nightly.hpp"

#include "results/json_fields.hpp"

namespace launchmatrix {

DEFINE_JSON(Change, kind, cell, suite, detail)
DEFINE_JSON(Nightly, baseline, changes)

void assess_nightly(const Nightly& /*nightly*/, Assessment& /*assessment*/) {}

}  // namespace launchmatrix
