#pragma once

#include <future>
#include <optional>

#include "harness/execution/transient_folder.hpp"
#include "results/store/run_folder.hpp"

namespace launchmatrix {

/// The sole right to write a run. Shared file systems may have no locks, so it is a folder in the run that is touched
/// every second. One that stands still was left by a lost node, and is taken over.
class RunClaim {
 public:
  /// From now on `folder` is written only while this claim holds. Throws InputError if another process has the run, or
  /// it is read-only.
  RunClaim(const fs::path& shim, RunFolder& folder);
  RunClaim(const RunClaim&) = delete;
  RunClaim& operator=(const RunClaim&) = delete;
  ~RunClaim() { release_.set_value(); }

 private:
  std::optional<TransientFolder> claim_;
  std::promise<void> release_;
  std::future<void> heartbeat_;  ///< last, so that it ends before the claim goes
};

}  // namespace launchmatrix
