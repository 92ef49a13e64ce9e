#pragma once

#include "harness/check/launch_line/launch_line.hpp"
#include "launchers/launcher.hpp"
#include "results/record/finding.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// A user's launch, as typed or with changes.
struct UserLaunch {
  LaunchLine line;
  Environment environment;
  Strings shell_lines;  ///< the changes to `environment`, to paste before the launch
  Strings unexpanded;   ///< words that the user's shell has yet to expand

  /// The lines to paste instead of the original one.
  std::string text() const;
  /// The secrets in the environment, and those that the launch line itself sets.
  Secrets secrets() const;
};

/// Reads `words` as a launch in `environment`, in which a mask counts as the user's unless Slurm set it.
UserLaunch read_user_launch(const Strings& words, Environment environment);

/// The properties of the site that decide which remedies apply.
struct Surroundings {
  std::string mpi_library;
  std::string pmi;  ///< srun's --mpi for that library
  bool task_sharing = false;
  int gpus_per_node = 0;
};

/// The launches, one change away from `launch`, that may fix one of `errors`. The smallest changes come first.
std::vector<UserLaunch> variants_of(const UserLaunch& launch, const Findings& errors, const Surroundings& surroundings);

}  // namespace launchmatrix
