#pragma once

#include <nccl.h>

#include "suites/worker/suite.hpp"

namespace launchmatrix {

/// Sends NCCL's log to memory. Call it before MPI_Init: NCCL reads its variables once, and an MPI may use NCCL itself.
void capture_nccl_log();

/// An NCCL communicator over all ranks.
class NcclCommunicator {
 public:
  explicit NcclCommunicator(Context& context);
  NcclCommunicator(const NcclCommunicator&) = delete;
  NcclCommunicator& operator=(const NcclCommunicator&) = delete;
  ~NcclCommunicator();

  /// Collective.
  void connect();
  /// Calls ncclCommDestroy. Without this call, the destructor aborts the communicator.
  void destroy();

  ncclComm_t get() const { return communicator_; }
  void check(ncclResult_t result, const char* call) const;
  /// Hold the result during an NCCL call, and while waiting for NCCL's kernels.
  Recorder::Deadline deadline_for(const std::string& what);

  /// The transports of the channels connected so far, such as "P2P/CUMEM" or "NET/Socket".
  Strings transports() const;

 private:
  Context& context_;
  std::size_t log_start_;  ///< the lines before it are of MPI's communicators
  ncclComm_t communicator_ = nullptr;
};

}  // namespace launchmatrix
