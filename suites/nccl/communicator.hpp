#pragma once

#include <nccl.h>

#include "suites/worker/suite.hpp"

namespace launchmatrix {

/// An NCCL communicator over all ranks. NCCL's log is captured in memory.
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
  std::string log_text() const;
  void print_log() const;

  Context& context_;
  bool user_wants_log_;
  Fd log_;
  ncclComm_t communicator_ = nullptr;
};

}  // namespace launchmatrix
