#pragma once

#include <memory>

#include "launchers/batch/allocation.hpp"
#include "results/record/sweep.hpp"

namespace launchmatrix {

/// What the largest cells of a matrix need.
struct JobNeeds {
  int nodes = 1;
  int cpus_per_node = 4;
  int gpus_per_node = 1;  ///< zero in host memory
  double seconds = 30 * 60;
  double min_seconds = 0;  ///< in less time than this, the run cannot be completed
};

/// The reason why each node is unavailable, by node name: "is drained (bad fan)".
using UnavailableNodes = std::map<std::string, std::string>;

/// Queries to the batch system of the current job. The defaults are for a run outside a job.
class BatchSystem {
 public:
  virtual ~BatchSystem() = default;

  enum class JobState { running, ended, unknown };

  /// It is `unknown` while the batch system does not answer.
  virtual JobState state_of(const Allocation& /*job*/) const { return JobState::running; }
  virtual UnavailableNodes unavailable_nodes(const Strings& /*names*/) const { return {}; }
  /// The lines at the top of a job script that ask for a job of that shape.
  virtual std::string script_directives(const JobNeeds& /*needs*/, int /*tasks_per_node*/) const { return ""; }
};

struct JobRequest {
  JobNeeds needs;
  Strings options;  ///< the user's own for the batch system, each as --name or --name=value
  Sweep sweep;
  bool dry_run = false;
  bool idle_only = false;  ///< of the listed nodes, take only those that run no job now
};

struct JobPlan {
  Strings options;
  Strings listed_nodes;  ///< nodes that must end with a verdict, whether or not the job gets them
};

/// A job that runs launchmatrix with some arguments.
class BatchJob {
 public:
  virtual ~BatchJob() = default;

  /// The command that submits the job, with its script. Secrets appear as references to their variables.
  virtual std::string describe() const = 0;
  /// Throws InputError if the job is refused.
  virtual void submit() = 0;
  /// Prints the job's output until it ends, and returns launchmatrix's exit code. Throws Interrupted if there is none.
  virtual int wait() const = 0;
};

/// A batch system that also takes new jobs.
class SubmissionSystem : public BatchSystem {
 public:
  /// The `step_launcher` of its jobs.
  virtual std::string launcher() const = 0;
  virtual bool is_installed() const = 0;
  /// The nodes of a partition, as a job that had them all would see them. Throws InputError.
  virtual Allocation describe_partition(const std::string& name) const = 0;
  /// Fits a job to the request and to the nodes that are available now. Throws InputError.
  virtual JobPlan plan_job(JobRequest request) const = 0;
  /// The job's output goes to a new file in `runs`, which is created only on submission. The job keeps a copy of
  /// `input`, and gives it to launchmatrix as its standard input.
  virtual std::unique_ptr<BatchJob> make_job(const fs::path& runs, const Strings& options, Strings arguments,
                                             std::string input) const = 0;
};

const BatchSystem& batch_system_of(const Allocation& allocation);
const SubmissionSystem& submission_system();

}  // namespace launchmatrix
