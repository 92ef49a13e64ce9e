#include "suites/nccl/communicator.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include "suites/nccl/transports.hpp"

namespace launchmatrix {

// The communicator is blocking, as in applications: a non-blocking one starts a thread for every call. The recorder's
// watcher thread enforces the deadlines.
NcclCommunicator::NcclCommunicator(Context& context)
    : context_(context),
      user_wants_log_(to_lower(lookup(current_environment(), "NCCL_DEBUG").value_or("")) == "info"),
      log_(::memfd_create("nccl-log", MFD_CLOEXEC)) {
  // Capture NCCL's log, the only source for the chosen transport. The INIT subsystem logs nothing per call.
  ::setenv("NCCL_DEBUG", "INFO", 1);
  const auto subsystems = lookup(current_environment(), "NCCL_DEBUG_SUBSYS");
  if (!user_wants_log_ || subsystems) {
    ::setenv("NCCL_DEBUG_SUBSYS", (user_wants_log_ ? *subsystems + ",INIT" : "INIT").c_str(), 1);
  }
  ::setenv("NCCL_DEBUG_FILE", fmt::format("/proc/self/fd/{}", log_.get()).c_str(), 1);
}

NcclCommunicator::~NcclCommunicator() {
  print_log();
  if (communicator_ != nullptr) ncclCommAbort(communicator_);
}

void NcclCommunicator::connect() {
  const World& world = context_.world;
  ncclUniqueId id{};
  world.together([&] {
    const auto deadline = deadline_for("ncclGetUniqueId");
    if (world.rank() == 0) check(ncclGetUniqueId(&id), "ncclGetUniqueId");
  });
  world.broadcast(&id, sizeof id);
  world.together([&] {
    ncclComm_t connected = nullptr;
    const auto deadline = deadline_for("ncclCommInitRank");
    check(ncclCommInitRank(&connected, world.size(), id, world.rank()), "ncclCommInitRank");
    communicator_ = connected;
  });
}

void NcclCommunicator::destroy() {
  if (communicator_ == nullptr) return;
  const auto deadline = deadline_for("ncclCommDestroy");
  check(ncclCommDestroy(std::exchange(communicator_, nullptr)), "ncclCommDestroy");
}

void NcclCommunicator::check(ncclResult_t result, const char* call) const {
  if (result == ncclSuccess) return;
  const std::string_view text = ncclGetErrorString(result);
  // Prefer the log's last warning: it names the source file, which tells NVLink SHARP failures from peer-access ones.
  std::string detail = ncclGetLastError(communicator_);
  for (const auto& line : split(log_text(), '\n')) {
    if (const auto warning = line.find(" NCCL WARN "); warning != std::string::npos)
      detail = line.substr(line.rfind(' ', warning - 1) + 1);
  }
  throw Failure(fmt::format("{}: {}: {}", call, text.substr(0, text.find(" (")), detail));
}

Recorder::Deadline NcclCommunicator::deadline_for(const std::string& what) {
  return {context_.recorder, what, context_.call_timeout_s, [this] {
            print_log();
            // Stop NCCL's kernels before exiting: killing a client with running kernels breaks MPS.
            if (communicator_ != nullptr) ncclCommAbort(communicator_);
          }};
}

Strings NcclCommunicator::transports() const { return transports_in_log(log_text()); }

std::string NcclCommunicator::log_text() const { return read_file(fmt::format("/proc/self/fd/{}", log_.get())); }

void NcclCommunicator::print_log() const {
  for (const auto& line : split(log_text(), '\n')) {
    if (user_wants_log_ || line.contains("NCCL WARN") || reports_nvls_failure(line)) fmt::print(stderr, "{}\n", line);
  }
}

}  // namespace launchmatrix
