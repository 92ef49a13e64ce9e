#include "suites/nccl/communicator.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include "suites/nccl/transports.hpp"

namespace launchmatrix {

namespace {

/// NCCL's log, in memory. It is the only source for the chosen transport.
struct NcclLog {
  NcclLog() {
    // The INIT subsystem logs nothing per call. A list that begins with ^ names the subsystems to leave out.
    const auto subsystems = lookup(current_environment(), "NCCL_DEBUG_SUBSYS");
    ::setenv("NCCL_DEBUG", "INFO", 1);
    if (!is_wanted) {
      ::setenv("NCCL_DEBUG_SUBSYS", "INIT", 1);
    } else if (subsystems && subsystems->starts_with('^')) {
      auto left_out = split(to_lower(subsystems->substr(1)), ',');
      std::erase(left_out, "init");
      ::setenv("NCCL_DEBUG_SUBSYS", ("^" + join(left_out, ",")).c_str(), 1);
    } else if (subsystems) {
      ::setenv("NCCL_DEBUG_SUBSYS", (*subsystems + ",INIT").c_str(), 1);
    }
    ::setenv("NCCL_DEBUG_FILE", path.c_str(), 1);
  }

  bool is_wanted = to_lower(lookup(current_environment(), "NCCL_DEBUG").value_or("")) == "info";  ///< by the user
  Fd file{::memfd_create("nccl-log", MFD_CLOEXEC)};
  std::string path = fmt::format("/proc/self/fd/{}", file.get());
};

const NcclLog& nccl_log() {
  static const NcclLog log;
  return log;
}

std::string log_text() { return read_file(nccl_log().path); }

void print_log() {
  for (const auto& line : split(log_text(), '\n')) {
    if (nccl_log().is_wanted || line.contains("NCCL WARN") || reports_nvls_failure(line))
      fmt::print(stderr, "{}\n", line);
  }
}

}  // namespace

void capture_nccl_log() { nccl_log(); }

// The communicator is blocking, as in applications: a non-blocking one starts a thread for every call. The recorder's
// watcher thread enforces the deadlines.
NcclCommunicator::NcclCommunicator(Context& context) : context_(context), log_start_(log_text().size()) {}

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

Strings NcclCommunicator::transports() const { return transports_in_log(log_text(), log_start_); }

}  // namespace launchmatrix
