#pragma once

#include "harness/plan/loaded_matrix.hpp"

namespace launchmatrix {

/// A digest of all that decides what a run tests: its matrix, its options, and the software in its environment.
std::string request_of(const MatrixOptions& options, const Sweep& sweep);

/// The unfinished run under `runs` that this job began for the same request, if Slurm has requeued the job.
std::optional<RunFolder> run_before_requeue(const fs::path& runs, const std::string& job_id,
                                            const std::string& request);

/// Throws InputError unless `run` can continue at `site` under the conditions that it began with. `planned` and
/// `skipped` are the ids of its unswept cells, as planned at `site`.
void check_can_resume(const Run& run, const Site& site, const Strings& planned, const Strings& skipped);

}  // namespace launchmatrix
