#pragma once

#include "suites/worker/suite.hpp"

namespace launchmatrix {

/// Copies queued back to back, with checked data. `own_source` is the part that this rank fills: `from` itself, or
/// the buffer that a peer reads from it. A rank that is not `active` has no part.
Measurement copy_measurement(Context& context, Word* to, const Word* from, Word* own_source, std::size_t words,
                             bool active = true);

}  // namespace launchmatrix
