#include "tests/workers/simulated_gpus.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "results/store/json.hpp"
#include "suites/device/host_device.hpp"

namespace launchmatrix {
namespace {

/// A stand-in device has no driver, so ENXIO means that the cgroup let the call through.
bool can_open_gpu(const fs::path& folder, int number) {
  return Fd(::open((folder / fmt::format("nvidia{}", number)).c_str(), O_RDONLY | O_CLOEXEC)) || errno == ENXIO;
}

/// Its number is the last digit of its UUID.
Gpu simulated_gpu(int number) {
  const auto own = std::hash<std::string>()(host_name() + std::to_string(number)) & 0xffffffffU;
  return {.uuid = fmt::format("GPU-{:08x}-0000-0000-0000-{:012}", own, number),
          .pci = fmt::format("0000:{:02x}:00.0", number + 1),
          .name = "Simulated GPU",
          .clock_mhz = 1000,
          .memory_bytes = 1U << 30U,
          .compute_capability = "8.0",
          .compute_mode = "default"};
}

/// As CUDA does it: indices count the GPUs that can be opened, a bad entry ends the list, and a repeat is an error.
std::vector<Gpu> visible_gpus(const fs::path& folder) {
  std::vector<Gpu> present;
  for (int number = 0; number < 10; ++number) {
    const bool lost = fs::exists(folder / fmt::format("lost-{}-{}", host_name(), number));
    if (!lost && can_open_gpu(folder, number)) present.push_back(simulated_gpu(number));
  }
  const auto mask = lookup(current_environment(), mask_variable);
  auto visible = mask ? std::vector<Gpu>() : present;
  for (const auto& entry : split(mask.value_or(""), ',')) {
    const auto gpu = std::ranges::find_if(present, [&](const Gpu& candidate) {
      return entry == std::to_string(&candidate - present.data()) ||
             (entry.size() > 4 && candidate.uuid.starts_with(entry));
    });
    if (gpu == present.end()) break;
    if (has(uuids_of(visible), gpu->uuid))
      throw Failure("cudaGetDeviceCount: invalid device ordinal (CUDA error 101, cudaErrorInvalidDevice)");
    visible.push_back(*gpu);
  }
  if (visible.empty())
    throw Failure("cudaGetDeviceCount: no CUDA-capable device is detected (CUDA error 100, cudaErrorNoDevice)");
  return visible;
}

fs::path users_folder(const fs::path& folder, const std::string& gpu) {
  return folder / fmt::format("users-{}", gpu.back());
}

class SimulatedMonitor : public Monitor {
 public:
  explicit SimulatedMonitor(fs::path folder) : folder_(std::move(folder)) {
    while (fs::exists(folder_ / "monitor-hangs")) ::pause();
    if (fs::exists(folder_ / "monitor-is-slow")) ::usleep(200'000);
  }

  GpuHealth health(const std::string& gpu) const override {
    GpuHealth health{.corrected_ecc = 0, .uncorrected_ecc = 0, .pcie_width = 16, .pcie_full_width = 16};
    if (const auto file = folder_ / "health.json"; fs::exists(file))
      from_json(nlohmann::json::parse(read_file(file)).at(readings_++), health);
    auto& processes = health.processes.emplace();
    const int offset = fs::exists(folder_ / "other-namespace") ? 10'000'000 : 0;
    std::error_code absent;
    for (const auto& user : fs::directory_iterator(users_folder(folder_, gpu), absent)) {
      if (const int pid = std::stoi(user.path().filename()); ::kill(pid, 0) == 0) processes.push_back(pid + offset);
    }
    return health;
  }

  void add_links(CeilingsByGpu& gpus) const override {
    const auto file = folder_ / "ceilings.json";
    if (!fs::exists(file)) return;
    for (auto& entry : gpus) entry.second = nlohmann::json::parse(read_file(file));
  }

 private:
  fs::path folder_;
  mutable std::size_t readings_ = 0;
};

class SimulatedGpu : public HostDevice {
 public:
  SimulatedGpu(fs::path folder, const Gpu& gpu) : folder_(std::move(folder)), number_(gpu.uuid.back()) {
    if (const auto users = users_folder(folder_, gpu.uuid); fs::exists(users))
      write_file(users / std::to_string(::getpid()), "");
  }

  /// The stand-in daemon lists the GPUs that it serves in its control file.
  std::optional<bool> mps() const override {
    const auto control =
        fs::path(lookup(current_environment(), "CUDA_MPS_PIPE_DIRECTORY").value_or("/nonexistent")) / "control";
    std::error_code absent;
    return fs::exists(control, absent) && read_file(control).contains(simulated_gpu(number_ - '0').uuid);
  }

  SharedBuffer allocate_shared(std::size_t words, Sharing sharing) override {
    if (fs::exists(folder_ / "ipc-crashes")) std::raise(SIGSEGV);
    auto shared = HostDevice::allocate_shared(words, sharing);
    shared.exported.handle.back() = number_;
    return shared;
  }

  Buffer open(const Export& exported, Sharing sharing) override {
    if (!can_open_gpu(folder_, exported.handle.back() - '0')) {
      throw Failure("cudaIpcOpenMemHandle: invalid argument (CUDA error 1, cudaErrorInvalidValue)");
    }
    return HostDevice::open(exported, sharing);
  }

 private:
  fs::path folder_;
  char number_;
};

}  // namespace

void simulate_gpus(Platform& platform, const fs::path& folder) {
  platform.list_gpus = [folder] { return visible_gpus(folder); };
  platform.open_gpu = [folder](int ordinal) {
    return std::make_unique<SimulatedGpu>(folder, visible_gpus(folder).at(ordinal));
  };
  platform.host_only_suites = {"mpi"};
  platform.memory_ceilings = [](int /*ordinal*/) { return GpuCeilings{}; };
  platform.open_monitor = [folder] { return std::make_unique<SimulatedMonitor>(folder); };
  platform.device_folder = folder;
  platform.simulated = true;
}

}  // namespace launchmatrix
