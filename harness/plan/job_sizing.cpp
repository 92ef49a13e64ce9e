#include <climits>

#include "harness/plan/estimate.hpp"
#include "harness/plan/planner.hpp"

namespace launchmatrix {

namespace {

/// The extra rounds to allow in a sweep, for retrying suspects and for pairing nodes with more partners.
constexpr int spare_rounds = 4;
/// The time that a job needs besides its launches.
constexpr double job_overhead_s = 180;

/// A burn-in goes on for its duration, and then finishes its last round.
double time_for(double round_s, double swept_round_s, int rounds, const Sweep& sweep) {
  const double planned_s = round_s * rounds + swept_round_s * spare_rounds;
  return sweep.duration_s > 0 ? std::max(sweep.duration_s - sweep.burned_s, 0.0) + planned_s : planned_s;
}

}  // namespace

JobNeeds needs_of(const LoadedMatrix& loaded, const Sweep& sweep) {
  const Matrix& matrix = loaded.matrix;
  JobNeeds needs{.cpus_per_node = 1, .gpus_per_node = loaded.uses_gpus() ? 1 : 0};
  // After the site's programs, one more launch reads the GPUs' health.
  const auto launches = 1 + matrix.programs.size() + (!matrix.programs.empty() && loaded.uses_gpus() ? 1 : 0) +
                        (has(matrix.suites, "eigen") ? 1 : 0);
  double round_s = 0;
  double swept_round_s = 0;
  for (const auto& cell : loaded.cells) {
    const auto jobs = matrix.jobs.at(cell[AxisId::jobs]).size();
    // One timeout for each launch. If many suites hang as well, the run stops in time and can be resumed.
    const double cell_s = matrix.timeout_s * static_cast<double>((1 + jobs) * launches);
    round_s += cell_s;
    swept_round_s += sweep.sweeps(cell.id) ? cell_s : 0;
    const auto demand = demand_of(matrix, cell);
    needs.nodes = std::max(needs.nodes, parse_int(cell[AxisId::nodes]).value_or(2));
    needs.cpus_per_node = std::max(needs.cpus_per_node, static_cast<int>(std::min<long>(demand.cpus, INT_MAX)));
    if (cell.uses_gpus())
      needs.gpus_per_node = std::max(needs.gpus_per_node, static_cast<int>(std::min<long>(demand.gpus, INT_MAX)));
  }
  // A resumed burn-in's `repeat` mostly counts finished rounds, so allow for one round.
  needs.seconds = job_overhead_s + time_for(round_s, swept_round_s, sweep.burned_s > 0 ? 1 : matrix.repeat, sweep);
  return needs;
}

JobNeeds built_in_needs(const MatrixOptions& options, const Sweep& sweep) {
  JobNeeds needs{.gpus_per_node = options.host ? 0 : 1};
  for (const auto& filter : options.only) {
    const auto count_of_axis = [&](const std::string& axis) {
      return replace_all(filter, "-", "_").starts_with(axis + "=")
                 ? parse_int(filter.substr(axis.size() + 1)).value_or(2)
                 : 0;
    };
    needs.nodes = std::max(needs.nodes, count_of_axis("nodes"));
    needs.cpus_per_node = std::max(needs.cpus_per_node, count_of_axis("tasks_per_node"));
  }
  // A sweep retries only its suspects, so allow one extra round in all.
  needs.seconds = time_for(needs.seconds, sweep.covers_nodes() ? needs.seconds / spare_rounds : 0,
                           std::max(options.repeat, 1), sweep);
  return needs;
}

}  // namespace launchmatrix
