#include <unistd.h>

#include "suites/worker/platform.hpp"
#include "support/index_set.hpp"
#include "support/process.hpp"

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

std::vector<Gpu> visible_gpus(const Platform& platform) {
  auto gpus = platform.list_gpus();
  const auto mask = split(lookup(current_environment(), mask_variable).value_or(""), ',');
  if (!mask.empty() && is_mig_instance(mask.front())) gpus.front().uuid = mask.front();
  return gpus;
}

std::optional<bool> is_listed_as_mps_client() {
  const auto environment = current_environment();
  const fs::path pipes = lookup(environment, "CUDA_MPS_PIPE_DIRECTORY").value_or("/tmp/nvidia-mps");
  if (std::error_code closed; !fs::exists(pipes / "control", closed)) return false;
  constexpr double answer_timeout_s = 10;
  const auto ask = [&](const std::string& command) {
    return capture({"nvidia-cuda-mps-control"}, environment, command + "\n", answer_timeout_s);
  };
  const auto servers = ask("get_server_list");
  if (servers.status != 0) return std::nullopt;
  return std::ranges::any_of(split_words(servers.out), [&](const std::string& server) {
    return has(split_words(ask("get_client_list " + server).out), std::to_string(::getpid()));
  });
}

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
  rank.gpus = visible_gpus(platform);
  const int ordinal = local_rank % static_cast<int>(rank.gpus.size());
  rank.gpu = rank.gpus[ordinal].uuid;
  chosen();
  auto device = platform.open_gpu(ordinal);
  rank.mps = device->mps().or_else(is_listed_as_mps_client);
  return device;
}

}  // namespace launchmatrix
