#pragma once

#include <optional>

#include "results/record/machine.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// The nodes that a run may use, as far as is known without starting anything on them.
struct Allocation {
  enum class Kind { this_machine, slurm, host_list };

  Kind kind = Kind::this_machine;
  std::string job_id;
  Nodes nodes;  ///< in a job of a host list, `cores` has the slots that the job holds, if they are known
  std::optional<double> seconds_left;

  Strings brokers;  ///< in a Flux instance, the host of each broker rank

  std::string partition;
  std::optional<long> step_limit;         ///< the most launches that the job may make
  std::string usual_launcher = "mpirun";  ///< the default, where there is no `step_launcher`
  std::string step_launcher;  ///< the batch system's own launcher, which is the default and can reach any single node
  bool grants_cpus = false;   ///< the batch system states each node's CPUs, and no step may ask for more
  bool requeued = false;      ///< a job with this id has run before, and did not finish
  bool manages_gpus = false;  ///< the nodes' GPUs are GRES, so a step has only those that it asks for
  int gpus_per_task_cap = 0;  ///< the job's own --gpus-per-task, which no step may exceed
  bool inside_step = false;   ///< launchmatrix runs in a step, whose resources its own steps must share

  /// Only for launchers/ and for `check`. Other code asks for the properties above.
  bool is_slurm() const { return kind == Kind::slurm; }
  std::string default_launcher() const { return step_launcher.empty() ? usual_launcher : step_launcher; }
};

/// The index of each node in `allocation.nodes`.
std::map<std::string, std::size_t> indices_by_name(const Allocation& allocation);

/// From `host_file` if one is given, else from the variables of Slurm, Flux, PBS, LSF or Grid Engine, else this
/// machine.
Allocation find_allocation(const Environment& environment, const fs::path& host_file);

/// The job of Flux, PBS, LSF or Grid Engine that this process runs in. It has no nodes if there is none.
Allocation find_other_job(const Environment& environment);

}  // namespace launchmatrix
