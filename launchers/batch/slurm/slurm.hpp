#pragma once

#include "launchers/batch/batch_system.hpp"
#include "support/process.hpp"

namespace launchmatrix {

class Slurm final : public SubmissionSystem {
 public:
  JobState state_of(const Allocation& job) const override;
  UnavailableNodes unavailable_nodes(const Strings& names) const override;
  std::string script_directives(const JobNeeds& needs, int tasks_per_node) const override;
  std::string launcher() const override { return "srun"; }
  bool is_installed() const override;
  Allocation describe_partition(const std::string& name) const override;
  JobPlan plan_job(JobRequest request) const override;
  std::unique_ptr<BatchJob> make_job(const fs::path& runs, const Strings& options, Strings arguments,
                                     std::string input) const override;
};

/// Runs one of Slurm's query commands, without the user's variables that would filter or reformat its answer.
Captured ask_slurm(const Strings& argv, Environment environment = current_environment());

/// Reads the current job, `id`. Throws InputError if Slurm does not know it.
Allocation find_slurm_job(const Environment& environment, const std::string& id);
/// The same from the job's variables, `scontrol -d show job`, and `sinfo -N -o "%N %c %X %Y %G"`.
Allocation parse_slurm_job(const Environment& environment, std::string_view job, std::string_view node_table);

/// The GPUs in a GRES or TRES text such as "gpu:a100:4(IDX:0-3)" or "cpu=4,gres/gpu=1".
int gpus_in_gres(std::string_view gres);
/// "1-02:00:00", "10:00" or "5" (minutes) in seconds; nothing for "UNLIMITED" and the like.
std::optional<double> parse_slurm_time(std::string_view time);

/// sinfo's table for the functions below: name, partition, state and reason of each node in each partition.
/// `options` go to sinfo. Nothing if sinfo fails.
std::optional<std::string> read_node_states(const Strings& options = {});

/// The nodes of `partitions`, which are separated by commas, or else of the default partition.
Strings nodes_in_partition(std::string_view table, const std::optional<std::string>& partitions);

/// The nodes of `listed` that a new job cannot get, with the reasons. A busy node counts as available unless
/// `idle_only`, and a reserved one only `with_reservation`.
UnavailableNodes unavailable_in(std::string_view table, const Strings& listed, bool with_reservation,
                                bool idle_only = false);

/// The sbatch options that fit a job to `needs`, where the user's own `given` options leave that open: whole nodes
/// with all their GPUs, unless the user asks for part of a node. `partitions` is from `sinfo -o "%P %G %l %f"`. Throws
/// InputError if the partition has no GPU, or the time is too short.
Strings sized_options(const JobNeeds& needs, const Strings& given, std::string_view partitions);

}  // namespace launchmatrix
