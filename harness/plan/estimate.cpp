#include "harness/plan/estimate.hpp"

#include <cmath>

#include "harness/plan/suite_groups.hpp"

namespace launchmatrix {

Estimate estimate_cell(const Matrix& matrix, const std::vector<Step>& steps) {
  constexpr double default_point_s = 0.015;  // to measure one size at the default precision
  constexpr double gpu_start_s = 3.5;        // to start and end a launch
  constexpr double host_start_s = 0.5;
  const Launch& launch = steps.front().launch;
  const Shape shape{launch.nodes, launch.tasks_per_node, launch.uses_gpus()};
  const double point_s = default_point_s * std::max(std::pow(Workload{}.precision / matrix.workload.precision, 2), 1.0);
  const double launches = steps.size() == 1 ? 1 : static_cast<double>(steps.size()) + 1;
  Estimate estimate;
  for (const auto& group : suite_groups(matrix, steps.front())) {
    double seconds = launch.uses_gpus() ? gpu_start_s : host_start_s;
    for (const auto& suite : group.suites) {
      seconds += point_s * static_cast<double>(planned_series(suite, shape, matrix.workload).size() *
                                               matrix.workload.sizes.size());
    }
    // Nothing is known of a site's program but its timeout.
    estimate.expected_s += launches * (group.kind == SuiteGroup::Kind::program ? matrix.timeout_s / 2
                                                                               : std::min(seconds, matrix.timeout_s));
    estimate.worst_s += launches * matrix.timeout_s * static_cast<double>(group.suites.size());
  }
  return estimate;
}

Estimate estimate_rounds(const Estimate& round, int rounds, double duration_s) {
  if (round.worst_s == 0) return {};
  // A burn-in finishes the round that it is in.
  return {std::max(round.expected_s * rounds, duration_s),
          std::max(round.worst_s * rounds, duration_s + round.worst_s)};
}

}  // namespace launchmatrix
