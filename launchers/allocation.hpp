#pragma once

#include <optional>

#include "results/machine.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// The nodes that a run may use, as far as is known without starting anything on them.
struct Allocation {
  enum class Kind { this_machine, slurm, host_list };

  Kind kind = Kind::this_machine;
  std::string job_id;
  Nodes nodes;
  std::optional<double> seconds_left;

  // Slurm only.
  std::string partition;
  bool manages_gpus = false;  ///< the nodes' GPUs are GRES, so a step has only those that it asks for
  int gpus_per_task_cap = 0;  ///< the job's own --gpus-per-task, which no step may exceed
  bool inside_step = false;   ///< we run in a step, which holds resources that ours must share
  bool recurs = false;        ///< a scrontab entry, each of whose runs looks like a requeue of the same job

  bool is_slurm() const { return kind == Kind::slurm; }
};

/// The place of each node in `allocation`.
std::map<std::string, std::size_t> places_by_name(const Allocation& allocation);

/// From `host_file` if one is given, else from the variables of Slurm, PBS or LSF, else this machine.
Allocation find_allocation(const Environment& environment, const fs::path& host_file);

/// Whether Slurm has run a job with this one's id before.
bool was_requeued(const Environment& environment);

/// A Slurm job, from its variables, `scontrol -d show job`, and `sinfo -N -o slurm_node_format`.
Allocation parse_slurm_job(const Environment& environment, std::string_view job, std::string_view node_table);
inline constexpr const char* slurm_node_format = "%N %c %X %Y %G";

/// A node is not shared if the job has all CPUs but those that Slurm keeps for the system. `node_records` is the output
/// of `scontrol -o show node`.
void discount_specialised_cores(Nodes& nodes, std::string_view node_records);

/// The GPUs in a GRES or TRES text such as "gpu:a100:4(IDX:0-3)" or "cpu=4,gres/gpu=1".
int gpus_in_gres(std::string_view gres);
/// "1-02:00:00", "10:00" or "5" (minutes) in seconds; nothing for "UNLIMITED" and the like.
std::optional<double> parse_slurm_time(std::string_view time);

}  // namespace launchmatrix
