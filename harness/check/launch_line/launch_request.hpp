#pragma once

#include <optional>
#include <string>

#include "harness/check/launch_line/launcher_options.hpp"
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

}  // namespace launchmatrix
