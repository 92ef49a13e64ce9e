#pragma once

#include <set>

#include "harness/execution/launch_context.hpp"
#include "harness/judge/program_output.hpp"

namespace launchmatrix {

struct Invocation {
  Step step;
  Strings program;
  fs::path log;
  fs::path working_folder;
  ProgramOutput* listener = nullptr;  ///< receives all of the launch's output
  bool starts_all_ranks = false;      ///< an earlier launch with the same command has shown that it does
};

/// Runs the invocations concurrently, on the same nodes and under the same MPS daemons. On return, or when Interrupted
/// is thrown, their processes and records are gone, and only their logs are kept.
std::vector<Outcome> run_attempt(const LaunchContext& context, const std::vector<Invocation>& invocations);

// A launcher may kill the shims before they have cleaned up. These functions finish the clean-up on the nodes.

/// The hosts whose shims left a file with this `extension` in `records`. Shims report through files, since launchers
/// interleave output and hiding secrets can alter it.
std::set<std::string> hosts_marked(const fs::path& records, std::string_view extension);

/// Findings for the ranks of `outcome` that still live on other nodes, although their launcher has ended.
Findings remote_survivors(const LaunchContext& context, const Step& step, const fs::path& records,
                          const Outcome& outcome);

/// Removes `mps_folder` on the nodes whose keeper did not remove it, as its mark in `records` shows.
void remove_lost_mps_folders(const LaunchContext& context, const Step& step, const fs::path& records,
                             const fs::path& mps_folder);

}  // namespace launchmatrix
