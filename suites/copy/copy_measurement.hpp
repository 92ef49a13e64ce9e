#pragma once

#include "suites/worker/suite.hpp"

namespace launchmatrix {

/// Times copies that are queued back to back, and verifies the data. This rank fills `own_source`, which is either
/// `from` or the buffer that a peer copies from. A rank that is not `active` copies nothing.
Measurement copy_measurement(Context& context, Word* to, const Word* from, Word* own_source, std::size_t words,
                             bool active = true);

}  // namespace launchmatrix
