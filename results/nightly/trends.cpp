#include "results/nightly/trends.hpp"

namespace launchmatrix {

Trends read_trends(const RunFolder& /*folder*/) { return {}; }

}  // namespace launchmatrix
