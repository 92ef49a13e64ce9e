// The worker of the tests, which is never installed: the product's own, with simulated GPUs in $TEST_GPUS and, in host
// memory, the fault that $TEST_FAULT names as KIND,RANK,WHEN. $TEST_FAULT_HOST does so for one host, and its RANK may
// be "all".
#include <unistd.h>

#include <csignal>
#include <thread>

#include "suites/device/host_device.hpp"
#include "tests/workers/simulated_gpus.hpp"

namespace launchmatrix {
namespace {

class FaultyDevice : public HostDevice {
 public:
  explicit FaultyDevice(const Strings& fault) {
    if (fault.size() == 3 && (fault[1] == "all" || parse_int(fault[1]) == launcher_rank(current_environment())))
      std::tie(kind_, when_) = std::tie(fault[0], fault[2]);
    strike("start", nullptr);
  }
  ~FaultyDevice() override { strike("end", nullptr); }

  void accumulate(const PeerGroup& group, std::size_t words) override {
    // No check uses 1 KiB.
    const auto* when = words == 128 ? "ipc-timing" : "ipc";
    // The first sum is right, so that only fresh data can show the stale total.
    if (kind_ == "stale" && when_ == when && std::exchange(summed_, true)) return;
    HostDevice::accumulate(group, words);
    const auto share = group.share_start(group.self, words);
    if (share < group.share_start(group.self + 1, words)) strike(when, group.buffers[0] + group.total() + share);
  }

  void fill(Word* data, std::size_t words, const Pattern& pattern) override {
    HostDevice::fill(data, words, pattern);
    if (pattern.element == Element::int32) strike("mpi", data + words - 1);
  }

 private:
  void strike(const std::string& when, Word* data) const {
    if (when != when_) return;
    if (kind_ == "corrupt") *data ^= 1U;
    if (kind_ == "crash") std::raise(SIGSEGV);
    if (kind_ == "exit") ::_exit(0);
    if (kind_ == "deaf") std::signal(SIGTERM, SIG_IGN);
    if (kind_ == "slow") std::this_thread::sleep_for(std::chrono::microseconds(200));
    while (kind_ == "flood")
      std::puts("the same line again and again and again and again and again and again and again");
    while (kind_ == "hang" || kind_ == "deaf") ::pause();
  }

  std::string kind_;
  std::string when_;
  bool summed_ = false;
};

}  // namespace
}  // namespace launchmatrix

int main(int argc, char** argv) {
  using namespace launchmatrix;
  const auto environment = current_environment();
  auto platform = host_platform();
  platform.open_host = [&] {
    const auto own = lookup(environment, "TEST_FAULT_" + host_name());
    return std::make_unique<FaultyDevice>(split(own.value_or(lookup(environment, "TEST_FAULT").value_or("")), ','));
  };
  if (const auto folder = lookup(environment, "TEST_GPUS")) simulate_gpus(platform, *folder);
  return worker_main(argc, argv, platform);
}
