#pragma once

// A launcher may kill our shims before they have finished. These go back to the nodes for what that left.

#include <set>

#include "harness/execution/launch_context.hpp"

namespace launchmatrix {

/// The hosts whose shims have left a file with this `extension` among the `records`. Shims never report through their
/// output, which launchers tear and in which secrets are hidden.
std::set<std::string> hosts_marked(const fs::path& records, std::string_view extension);

/// Findings for the ranks of `outcome` that still live on other nodes, although their launcher has ended.
Findings remote_survivors(const LaunchContext& context, const Step& step, const fs::path& records,
                          const Outcome& outcome);

/// Removes `mps_folder` on the nodes whose keeper, by its mark in `records`, did not get to it.
void remove_lost_mps_folders(const LaunchContext& context, const Step& step, const fs::path& records,
                             const fs::path& mps_folder);

}  // namespace launchmatrix
