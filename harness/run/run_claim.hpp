#pragma once

#include <future>
#include <optional>

#include "harness/execution/transient_folder.hpp"
#include "results/store/run_folder.hpp"

namespace launchmatrix {

/// An exclusive lock on a run. Shared file systems may lack file locks, so a claim is a folder in the run that its
/// holder touches every second. A claim that is no longer touched was left by a lost node, and is taken over.
class RunClaim {
 public:
  /// From now on `folder` is written only while this claim holds. Throws InputError if another process has the run, or
  /// it is read-only.
  RunClaim(const fs::path& shim, RunFolder& folder);
  ~RunClaim() { release_.set_value(); }

 private:
  std::optional<TransientFolder> claim_;
  std::promise<void> release_;
  std::future<void> heartbeat_;  ///< last, so that the thread ends before the claim is removed
};

}  // namespace launchmatrix
