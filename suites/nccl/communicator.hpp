#pragma once

#include <nccl.h>

#include "suites/worker/suite.hpp"

namespace launchmatrix {

/// An NCCL communicator over all ranks, with NCCL's own log kept aside.
class NcclCommunicator {
 public:
  explicit NcclCommunicator(Context& context);
  NcclCommunicator(const NcclCommunicator&) = delete;
  NcclCommunicator& operator=(const NcclCommunicator&) = delete;
  ~NcclCommunicator();

  /// Collective.
  void connect();
  /// Ends it in good order. The destructor aborts one that is still open.
  void destroy();

  ncclComm_t get() const { return communicator_; }
  void check(ncclResult_t result, const char* call) const;
  /// Runs `calls`, which may wait for NCCL's kernels, under the deadline for a call.
  void within_deadline(const std::string& what, const std::function<void()>& calls);

  /// What the channels that are connected so far run over, such as "P2P/CUMEM" or "NET/Socket".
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
