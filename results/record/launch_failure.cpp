#include "results/record/cell.hpp"

namespace launchmatrix {

const Finding* worse_failure(const Finding* first, const Finding* second) {
  return std::ranges::max(first, second, {}, [](const Finding* failure) {
    return failure == nullptr                             ? 0
           : failure->cause == CauseId("unkillable-rank") ? 3
           : failure->cause == CauseId("hang")            ? 2
                                                          : 1;
  });
}

const Finding* unexpected_failure(const CellRecord& launch) {
  const Finding* worst = nullptr;
  for (const auto& result : launch.results) {
    if (!result.fails_unexpectedly()) continue;
    for (const auto& finding : result.findings) {
      if (is_error(finding)) worst = worse_failure(worst, &finding);
    }
  }
  return worst;
}

bool failed_to_start(const CellRecord& launch) {
  return launch.ranks.empty() && launch.was_launched() && unexpected_failure(launch) != nullptr;
}

}  // namespace launchmatrix
