#pragma once

#include "harness/execution/launch_context.hpp"

namespace launchmatrix {

/// The command that starts a keeper on each node of `step`: a shim that owns the node's private MPS daemons. Empty if
/// `step` has no private MPS.
Strings keeper_command(const Site& site, const Step& step, const fs::path& attempt, const fs::path& mps_folder);
/// A new path for the daemons' folder. It is short because it holds sockets, and is local to each node.
fs::path new_mps_folder();

/// The MPS daemons of one attempt, on all nodes of `step`. They end with this object.
class PrivateMps {
 public:
  PrivateMps(const LaunchContext& context, const Step& step, fs::path records, const fs::path& log);

  const fs::path& folder() const { return folder_; }
  /// Waits until the daemons listen. If they fail to start, returns the outcome for the launches that needed them.
  std::optional<Outcome> failure_to_start(const AttemptFolder& attempt);
  /// Stops the daemons, and returns a finding if one had died.
  Findings finish();

 private:
  void stop_keepers();

  const LaunchContext& context_;
  const Step& step_;
  fs::path records_;
  fs::path folder_ = new_mps_folder();
  Strings argv_;
  LaunchLog log_;
  SupervisedProcess keepers_;
};

}  // namespace launchmatrix
