#include "tests/workers/simulated_gpus.hpp"

#include <fmt/format.h>

#include <csignal>
#include <set>

#include "suites/device/host_device.hpp"
#include "tests/workers/simulated_machine.hpp"

namespace launchmatrix {

// Only the worker for the default MPI has the nccl suite.
[[gnu::weak]] void add_nccl_suite(Platform& platform);  // NOLINT(readability-redundant-declaration)

namespace {

int number_of_opened_gpu = -1;

/// As CUDA does it: indices count the GPUs that can be opened, a bad entry ends the list, a repeat is an error, and a
/// process gets only one MIG instance.
std::vector<int> visible_numbers() {
  std::vector<int> present;
  for (int number = 0; number < max_simulated_gpus; ++number) {
    if (!fs::exists(gpu_folder() / fmt::format("lost-{}-{}", host_name(), number)) && can_open_gpu(number))
      present.push_back(number);
  }
  const auto mask = lookup(current_environment(), mask_variable);
  auto visible = mask ? std::vector<int>() : present;
  for (const auto& entry : split(mask.value_or(""), ',')) {
    const auto gpu = std::ranges::find_if(present, [&](const int& candidate) {
      return entry == std::to_string(&candidate - present.data()) ||
             (entry.size() > 4 && simulated_uuid(candidate).starts_with(entry));
    });
    if (gpu == present.end()) break;
    if (has(visible, *gpu))
      throw Failure("cudaGetDeviceCount: invalid device ordinal (CUDA error 101, cudaErrorInvalidDevice)");
    visible.push_back(*gpu);
  }
  if (visible.empty())
    throw Failure("cudaGetDeviceCount: no CUDA-capable device is detected (CUDA error 100, cudaErrorNoDevice)");
  if (machine()["mig"]) visible.resize(1);
  return visible;
}

/// A MIG instance has the UUID and the address of its GPU.
Gpu simulated_gpu(int number) {
  const int whole = machine()["mig"] ? 0 : number;
  return {.uuid = simulated_uuid(whole, false),
          .pci = fmt::format("0000:{:02x}:00.0", whole + 1),
          .name = machine()["gpu"],
          .clock_mhz = 1000,
          .memory_bytes = 1U << 30U,
          .compute_capability = "8.0",
          .compute_mode = "default"};
}

class SimulatedGpu : public HostDevice {
 public:
  explicit SimulatedGpu(int number) : number_(number) {
    number_of_opened_gpu = number;
    if (const auto users = gpu_folder() / fmt::format("users-{}", number); fs::exists(users))
      write_file(users / std::to_string(::getpid()), "");
    // The stand-in daemon lists the GPUs that it serves in its control file.
    const fs::path pipes = lookup(current_environment(), "CUDA_MPS_PIPE_DIRECTORY").value_or("/nonexistent");
    std::error_code absent;
    is_mps_client_ =
        fs::exists(pipes / "control", absent) && read_file(pipes / "control").contains(simulated_uuid(number));
    if (is_mps_client_) std::ofstream(pipes / "clients", std::ios::app) << ::getpid() << '\n';
  }

  std::optional<bool> mps() const override {
    return machine()["driver"] < "550" ? std::nullopt : std::optional(is_mps_client_);
  }

  std::size_t free_bytes() const override {
    return machine()["free_bytes"] > 0 ? machine()["free_bytes"].get<std::size_t>() : HostDevice::free_bytes();
  }

  SharedBuffer allocate_shared(std::size_t words, Sharing sharing) override {
    if (fs::exists(gpu_folder() / "ipc-crashes")) std::raise(SIGSEGV);
    auto shared = HostDevice::allocate_shared(words, sharing);
    shared.exported.handle.back() = static_cast<char>(number_);
    return shared;
  }

  Buffer open(const Export& exported, Sharing sharing) override {
    const int peer = static_cast<unsigned char>(exported.handle.back());
    if (!can_open_gpu(peer) || (machine()["mig"] && peer != number_))
      throw Failure("cudaIpcOpenMemHandle: invalid argument (CUDA error 1, cudaErrorInvalidValue)");
    if (peer != number_) peers_.insert(peer);
    if (peers_.size() > machine()["max_peers"])
      throw Failure("cudaIpcOpenMemHandle: peer mapping resources exhausted (CUDA error 711, cudaErrorTooManyPeers)");
    return HostDevice::open(exported, sharing);
  }

 private:
  int number_;
  bool is_mps_client_ = false;
  std::set<int> peers_;
};

}  // namespace

void simulate_gpus(Platform& platform) {
  platform.list_gpus = [] { return list_of<std::vector<Gpu>>(visible_numbers(), simulated_gpu); };
  platform.open_gpu = [](int ordinal) { return std::make_unique<SimulatedGpu>(visible_numbers().at(ordinal)); };
  platform.memory_ceilings = [](int /*ordinal*/) { return GpuCeilings{}; };
  platform.versions = [] { return std::map<std::string, std::string>{{"driver", machine()["driver"]}}; };
  platform.open_monitor = open_nvml;
  platform.device_folder = gpu_folder();
  platform.simulated = true;
  if (add_nccl_suite != nullptr && machine().contains("nccl")) add_nccl_suite(platform);
}

int opened_gpu() { return number_of_opened_gpu; }

}  // namespace launchmatrix
