#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/check/launch_line/launcher_options.hpp"
#include "results/record/launch.hpp"
#include "support/environment.hpp"

namespace launchmatrix {

/// Each count is zero where it was not stated, and `unknown_count` where it was but is no plain number.
struct RankLayout {
  int nodes = 0;
  int tasks = 0;
  int tasks_per_node = 0;
};

/// What one set of options states, before anything is inherited or derived. Empty text was not stated.
struct LaunchRequest {
  RankLayout layout;
  std::optional<RankLayout> hosts;  ///< what the hosts named on the line offer, instead of the allocation
  int cpus_per_task = 0;
  int gpus = 0;
  int gpus_per_task = 0;
  int gpus_per_node = 0;
  int tasks_per_gpu = 0;
  bool states_gpus = false;  ///< also for a request of none
  bool shares_gpus = false;
  std::string gpu_bind;
  std::string cpu_bind;
  std::string pmi;
  Strings variables;  ///< NAME=VALUE, or NAME for one that is passed on
};

/// `launcher` is a value of `Launch::launcher`. sbatch's options read as srun's.
LaunchRequest stated_request(std::string_view launcher, const LauncherOptions& options);

/// A plain number, or else `unknown_count`.
int read_count(std::string_view text);
/// The product, or `unknown_count` if either is unknown.
int multiply_counts(int first, int second);

/// What the allocation's SLURM_* variables state.
LaunchRequest inherited_request(const Environment& environment);

/// The variables through which a job with these sbatch options hands them to its steps.
Environment variables_of_options(const LauncherOptions& options);

/// `layout` with the counts that follow from the others.
RankLayout complete_layout(RankLayout layout);

/// What `line` asks for, with the allocation filling in what it leaves unsaid. Counts may be `unknown_count`.
Launch asked_launch(std::string_view launcher, const LaunchRequest& line, const Environment& environment);

}  // namespace launchmatrix
