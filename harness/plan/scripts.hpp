#pragma once

#include "harness/plan/step.hpp"

namespace launchmatrix {

/// A shell script that starts `program` under `step` again, with the shim and MPS but without records.
/// A site's `own` program gets a fresh folder with its inputs.
std::string repeat_script(const Site& site, const Step& step, const Strings& program, double timeout_s,
                          const SiteProgram* own);

/// A job script that gives a user's own program the launch of `steps`, and needs nothing of launchmatrix.
/// The masks are taken from `ranks`, the ranks of those steps. `local_rank_variable` is the variable that the shim
/// read.
std::string job_script(const Allocation& allocation, const std::vector<Step>& steps, const std::vector<Rank>& ranks,
                       const std::string& local_rank_variable);

}  // namespace launchmatrix
