// The worker of the tests, which is never installed: the product's own, with simulated GPUs in $TEST_GPUS and the fault
// that $TEST_FAULT names as KIND,RANK,WHEN. $TEST_FAULT_HOST does so for one host, and its RANK may be "all". WHEN is
// init or finalize or, in host memory, start, ipc, ipc-timing, mpi, send, reuse or end. A fault creates the file
// $TEST_STRUCK.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "results/store/rank_file.hpp"
#include "suites/device/host_device.hpp"
#include "support/process.hpp"
#include "tests/workers/simulated_gpus.hpp"

namespace launchmatrix {
namespace {

std::string variable(const std::string& name) { return lookup(current_environment(), name).value_or(""); }

void flood(std::size_t bytes) {
  const std::string padding(200, '.');
  for (std::size_t line = 0; line * padding.size() < bytes; ++line) fmt::print("flood {} {}\n", line, padding);
  fmt::print("the flood is over\n");
  std::fflush(stdout);
}

void kill_mps_daemon() {
  const auto daemon = std::stoi(read_file(variable("CUDA_MPS_PIPE_DIRECTORY") + "/nvidia-cuda-mps-control.pid"));
  ::kill(daemon, SIGKILL);
  while (!process_name(daemon).empty()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

class PlantedFault {
 public:
  PlantedFault() {
    const auto own = variable("TEST_FAULT_" + host_name());
    const auto fault = split(own.empty() ? variable("TEST_FAULT") : own, ',');
    if (fault.size() == 3 && (fault[1] == "all" || parse_int(fault[1]) == launcher_rank(current_environment())))
      std::tie(kind_, when_) = std::tie(fault[0], fault[2]);
  }

  bool is(std::string_view kind, std::string_view when) const { return kind_ == kind && when_ == when; }
  const std::string& proof() const { return proof_; }

  void strike(std::string_view when, Word* data = nullptr) {
    if (when != when_) return;
    if (kind_ == "corrupt" && data != nullptr) *data ^= 1U;
    if (kind_ == "slow") std::this_thread::sleep_for(std::chrono::microseconds(200));
    if (std::exchange(struck_, true)) return;
    if (kind_ == "deaf") std::signal(SIGTERM, SIG_IGN);
    if (kind_ == "mps") kill_mps_daemon();
    if (kind_ == "tear") write_all(open_file(variable(record_variable), O_WRONLY | O_APPEND), R"({"sui)", "the record");
    if (!proof_.empty()) write_file(proof_, std::to_string(::getpid()));
    if (kind_ == "crash") {
      std::signal(SIGSEGV, SIG_DFL);  // a sanitizer would make it an exit code
      std::raise(SIGSEGV);
    }
    if (kind_ == "exit") ::_exit(0);
    if (kind_ == "burst") flood(3'200'000);
    if (kind_ == "flood") flood(SIZE_MAX);
    while (kind_ == "hang" || kind_ == "deaf") ::pause();
  }

 private:
  std::string kind_;
  std::string when_;
  std::string proof_ = variable("TEST_STRUCK");
  bool struck_ = false;
};

PlantedFault& planted() {
  static PlantedFault fault;
  return fault;
}

class FaultyDevice : public HostDevice {
 public:
  FaultyDevice() { planted().strike("start"); }
  ~FaultyDevice() override { planted().strike("end"); }

  void accumulate(const PeerGroup& group, std::size_t words) override {
    // No check uses 1 KiB.
    const auto* when = words == 128 ? "ipc-timing" : "ipc";
    // The first sum is right, so that only fresh data can show the stale total.
    if (planted().is("stale", when) && std::exchange(summed_, true)) return;
    if (planted().is("unsettled", when) && !settled_) return;
    HostDevice::accumulate(group, words);
    const auto share = group.share_start(group.self, words);
    if (share < group.share_start(group.self + 1, words))
      planted().strike(when, group.buffers[0] + group.total() + share);
  }

  void fill(Word* data, std::size_t words, const Pattern& pattern) override {
    HostDevice::fill(data, words, pattern);
    settled_ = false;
    // Only the inputs of 1 KiB, and not the first, as if a cache of their memory had gone stale.
    if (words == 128 && pattern.weight != 0 && pattern.weight != poison(0).weight && inputs_++ > 0)
      planted().strike("reuse", data);
    if (pattern.element == Element::int32) planted().strike("mpi", data + words - 1);
  }

  void settle() override { settled_ = true; }

 private:
  bool settled_ = true;
  bool summed_ = false;
  int inputs_ = 0;
};

}  // namespace
}  // namespace launchmatrix

// MPI's profiling interface, declared here because this file is compiled once for all MPIs.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
// For ranks that a remote shell starts, without the tests' variables.
const char* __asan_default_options() { return "detect_leaks=0:handle_segv=0"; }

// Simulated GPUs are host memory, which every MPI can send.
int MPIX_Query_cuda_support() { return 1; }

int PMPI_Init(int* argc, char*** argv);
int PMPI_Finalize();
// A handle is an int in MPICH and a pointer in Open MPI. Either is passed in one register.
int PMPI_Send(const void* data, int count, std::uintptr_t type, int to, int tag, std::uintptr_t communicator);

int MPI_Send(const void* data, int count, std::uintptr_t type, int to, int tag, std::uintptr_t communicator) {
  if (launchmatrix::planted().is("slow", "send")) ::usleep(60'000);
  return PMPI_Send(data, count, type, to, tag, communicator);
}

int MPI_Init(int* argc, char*** argv) {
  launchmatrix::planted().strike("init");
  return PMPI_Init(argc, argv);
}

int MPI_Finalize() {
  launchmatrix::planted().strike("finalize");
  return PMPI_Finalize();
}

/// Where many faults are tried side by side, ranks that wait would otherwise take the tests' few cores.
int sched_yield() noexcept {
  const auto& proof = launchmatrix::planted().proof();
  if (proof.empty()) return static_cast<int>(::syscall(SYS_sched_yield));
  return ::usleep(::access(proof.c_str(), F_OK) == 0 ? 2000 : 20);
}
}
// NOLINTEND(readability-identifier-naming)

int main(int argc, char** argv) {
  using namespace launchmatrix;
  planted();
  auto platform = host_platform();
  platform.open_host = [] { return std::make_unique<FaultyDevice>(); };
  if (current_environment().contains("TEST_GPUS")) simulate_gpus(platform);
  return worker_main(argc, argv, platform);
}
