#pragma once

#include "harness/plan/loaded_matrix.hpp"

namespace launchmatrix {

/// A digest of all that decides what a run tests: its matrix, its options, and the software in its environment.
std::string request_of(const MatrixOptions& options, const Sweep& sweep);

/// The unfinished run under `runs` that this job began for the same request, if Slurm has requeued the job.
std::optional<RunFolder> run_before_requeue(const fs::path& runs, const std::string& job_id,
                                            const std::string& request);

/// Throws InputError unless the rest of `run` can be tested at `site` as its start was. `planned` and `skipped` are
/// the ids of the cells that it does not sweep, as they would be here.
void check_can_resume(const Run& run, const Site& site, const Strings& planned, const Strings& skipped);

}  // namespace launchmatrix
