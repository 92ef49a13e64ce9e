#pragma once

#include <optional>

namespace launchmatrix {

/// What a run has used, in all or in one round.
struct RunUse {
  double seconds = 0;
  double steps = 0;
  double record_bytes = 0;
  int rounds = 0;
};

/// The size of cells.jsonl that a burn-in aims to stay within. Reporting it takes about twice as much memory.
inline constexpr double max_burn_in_record_bytes = 100e6;

/// How long a burn-in's next round must take, so that the rounds that are left of `duration_s` stay within the job's
/// `step_limit` and within `max_burn_in_record_bytes`.
double next_round_seconds(double duration_s, std::optional<long> step_limit, const RunUse& total,
                          const RunUse& last_round);

}  // namespace launchmatrix
