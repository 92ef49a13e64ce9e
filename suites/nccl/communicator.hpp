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
  /// To be held around NCCL's calls, and around waiting for its kernels.
  Recorder::Deadline deadline_for(const std::string& what);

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
