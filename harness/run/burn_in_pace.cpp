#include "harness/run/burn_in_pace.hpp"

#include <algorithm>
#include <cmath>

namespace launchmatrix {

double next_round_seconds(double duration_s, std::optional<long> step_limit, const RunUse& total,
                          const RunUse& last_round) {
  constexpr double planned_share_of_steps = 0.8;  // the rest is for retries, and for the job's other steps
  constexpr int min_rounds = 8;                   // to tell a slowdown over time, however large the records are
  double rounds = std::max<double>((max_burn_in_record_bytes - total.record_bytes) / last_round.record_bytes,
                                   min_rounds - total.rounds);
  if (step_limit)
    rounds =
        std::min(rounds, (planned_share_of_steps * static_cast<double>(*step_limit) - total.steps) / last_round.steps);
  return (duration_s - total.seconds) / std::max(std::floor(rounds), 1.0);
}

}  // namespace launchmatrix
