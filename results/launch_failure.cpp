#include "results/launch_failure.hpp"

namespace launchmatrix {

const Finding* graver_failure(const Finding* first, const Finding* second) {
  return std::ranges::max(first, second, {}, [](const Finding* failure) {
    return failure == nullptr ? 0 : failure->cause == "unkillable-rank" ? 3 : failure->cause == "hang" ? 2 : 1;
  });
}

const Finding* unexpected_failure(const CellRecord& launch) {
  const Finding* gravest = nullptr;
  for (const auto& result : launch.results) {
    if (result.status != Status::fail || result.expected) continue;
    for (const auto& finding : result.findings) {
      if (is_error(finding)) gravest = graver_failure(gravest, &finding);
    }
  }
  return gravest;
}

bool failed_to_start(const CellRecord& launch) {
  return launch.ranks.empty() && !launch.logs.empty() && unexpected_failure(launch) != nullptr;
}

}  // namespace launchmatrix
