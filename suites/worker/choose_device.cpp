#include <unistd.h>

#include "suites/worker/platform.hpp"
#include "support/index_set.hpp"

namespace launchmatrix {
namespace {

/// The /dev/nvidiaN files that a device cgroup denies. access() detects that without opening, and so waking, a GPU.
Strings denied_device_files(const fs::path& folder) {
  Strings denied;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto name = entry.path().filename().string();
    if (name.starts_with("nvidia") && parse_int(name.substr(6)) && ::access(entry.path().c_str(), R_OK) != 0) {
      denied.push_back(name);
    }
  }
  std::ranges::sort(denied);
  return denied;
}

}  // namespace

std::unique_ptr<Device> choose_device(const Platform& platform, bool uses_gpus, int local_rank, Rank& rank,
                                      const std::function<void()>& chosen) {
  std::error_code hidden;
  rank = {.local_rank = local_rank,
          .host = host_name(),
          .cpus = format_indices(own_cpus()),
          .visible_devices = lookup(current_environment(), mask_variable),
          .pid_namespace = fs::read_symlink("/proc/self/ns/pid", hidden).string(),
          .simulated = platform.simulated,
          .pid = ::getpid()};
  if (!uses_gpus) return platform.open_host();
  rank.denied_devices = denied_device_files(platform.device_folder);
  rank.gpus = platform.list_gpus();
  const int ordinal = local_rank % static_cast<int>(rank.gpus.size());
  rank.gpu = rank.gpus[ordinal].uuid;
  chosen();
  auto device = platform.open_gpu(ordinal);
  rank.mps = device->mps();
  return device;
}

}  // namespace launchmatrix
