#include "suites/worker/failure.hpp"
#include "suites/worker/monitor.hpp"

#ifndef LAUNCHMATRIX_NVML

std::unique_ptr<launchmatrix::Monitor> launchmatrix::open_nvml() {
  throw Failure("the worker was built without nvml.h");
}

#else

#include <dlfcn.h>
#include <nvml.h>

#include <set>

namespace launchmatrix {
namespace {

/// Calls a function of the loaded library, with the type that the header gives it.
#define NVML_CALL(name, ...) call<decltype(name)>(#name, __VA_ARGS__)

/// NVML is never shut down or unloaded: that is slow, and NCCL and UCX use the same library.
class NvmlMonitor : public Monitor {
 public:
  NvmlMonitor() : library_(::dlopen("libnvidia-ml.so.1", RTLD_LAZY)) {
    if (library_ == nullptr) throw Failure("libnvidia-ml.so.1 was not found");
    if (!NVML_CALL(nvmlInitWithFlags, 0U)) throw Failure("NVML did not start");
  }

  GpuHealth health(const std::string& gpu) const override {
    nvmlDevice_t device = device_of(gpu);
    GpuHealth health{.corrected_ecc = ecc_errors(device, NVML_MEMORY_ERROR_TYPE_CORRECTED),
                     .uncorrected_ecc = ecc_errors(device, NVML_MEMORY_ERROR_TYPE_UNCORRECTED),
                     .held_back_by = clock_reasons(device),
                     .pcie_width = number("nvmlDeviceGetCurrPcieLinkWidth", device),
                     .pcie_full_width = number("nvmlDeviceGetMaxPcieLinkWidth", device),
                     .processes = processes_on(handle_of(gpu))};
    if (unsigned mhz = 0; NVML_CALL(nvmlDeviceGetClockInfo, device, NVML_CLOCK_SM, &mhz))
      health.clock_mhz = static_cast<int>(mhz);
    // CUDA 13 deprecates the declaration, and CUDA 12 lacks its successor.
    using ReadViolation = nvmlReturn_t(nvmlDevice_t, nvmlPerfPolicyType_t, nvmlViolationTime_t*);
    if (nvmlViolationTime_t time{};
        call<ReadViolation>("nvmlDeviceGetViolationStatus", device, NVML_PERF_POLICY_THERMAL, &time))
      health.too_hot_ms = time.violationTime / 1'000'000;
    return health;
  }

  void add_links(CeilingsByGpu& gpus) const override {
    std::map<std::string, nvmlDevice_t> devices;
    for (const auto& entry : gpus) devices[entry.first] = device_of(entry.first);
    for (const auto& [uuid, device] : devices) {
      auto& ceilings = gpus[uuid];
      ceilings.pcie_generation = number("nvmlDeviceGetMaxPcieLinkGeneration", device);
      ceilings.pcie_width = number("nvmlDeviceGetMaxPcieLinkWidth", device);
      auto& peers = ceilings.nvlink_peers.emplace();
      for (const auto& [other_uuid, other] : devices) {
        auto status = NVML_P2P_STATUS_UNKNOWN;
        if (other != device && NVML_CALL(nvmlDeviceGetP2PStatus, device, other, NVML_P2P_CAPS_INDEX_NVLINK, &status) &&
            status == NVML_P2P_STATUS_OK)
          peers.push_back(other_uuid);
      }
    }
    // Measure one GPU's NVLink rate only: it takes many calls, and a node's GPUs are wired alike.
    const auto linked = std::ranges::find_if(gpus, [](const auto& gpu) { return !gpu.second.nvlink_peers->empty(); });
    const double rate = linked == gpus.end() ? 0 : rate_to_a_peer(devices[linked->first]);
    for (auto& entry : gpus) entry.second.nvlink_gb_per_s = entry.second.nvlink_peers->empty() ? 0 : rate;
  }

  Strings mig_instances() const override {
    Strings uuids;
    const auto add = [&](nvmlDevice_t device) {
      std::array<char, NVML_DEVICE_UUID_V2_BUFFER_SIZE> uuid{};
      if (NVML_CALL(nvmlDeviceGetUUID, device, uuid.data(), uuid.size())) uuids.emplace_back(uuid.data());
    };
    unsigned gpus = 0;
    NVML_CALL(nvmlDeviceGetCount_v2, &gpus);
    for (unsigned index = 0; index < gpus; ++index) {
      nvmlDevice_t gpu = nullptr;
      if (!NVML_CALL(nvmlDeviceGetHandleByIndex_v2, index, &gpu)) continue;
      const int slots = number("nvmlDeviceGetMaxMigDeviceCount", gpu);
      const auto before = uuids.size();
      for (int slot = 0; slot < slots; ++slot) {
        nvmlDevice_t instance = nullptr;
        if (NVML_CALL(nvmlDeviceGetMigDeviceHandleByIndex, gpu, slot, &instance)) add(instance);
      }
      unsigned mode = NVML_DEVICE_MIG_DISABLE;
      unsigned pending = 0;
      NVML_CALL(nvmlDeviceGetMigMode, gpu, &mode, &pending);
      if (uuids.size() == before && mode == NVML_DEVICE_MIG_DISABLE) add(gpu);
    }
    return uuids;
  }

 private:
  /// Returns whether the call succeeded. A function that an old driver lacks counts as a failure.
  template <class Function, class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    auto* function = reinterpret_cast<Function*>(::dlsym(library_, name));
    return function != nullptr && function(arguments...) == NVML_SUCCESS;
  }

  int number(const char* name, nvmlDevice_t device) const {
    unsigned value = 0;
    return call<nvmlReturn_t(nvmlDevice_t, unsigned*)>(name, device, &value) ? static_cast<int>(value) : 0;
  }

  nvmlDevice_t handle_of(const std::string& gpu) const {
    nvmlDevice_t device = nullptr;
    if (!NVML_CALL(nvmlDeviceGetHandleByUUID, gpu.c_str(), &device)) throw Failure("NVML does not show the GPU");
    return device;
  }

  /// For a MIG instance, the GPU that it is a part of, which has the clocks, the links and the error counts.
  nvmlDevice_t device_of(const std::string& gpu) const {
    nvmlDevice_t device = handle_of(gpu);
    if (is_mig_instance(gpu) && !NVML_CALL(nvmlDeviceGetDeviceHandleFromMigDeviceHandle, device, &device))
      throw Failure("NVML does not show the GPU of the MIG instance");
    return device;
  }

  std::optional<std::uint64_t> ecc_errors(nvmlDevice_t device, nvmlMemoryErrorType_t type) const {
    unsigned long long count = 0;
    if (!NVML_CALL(nvmlDeviceGetTotalEccErrors, device, type, NVML_VOLATILE_ECC, &count)) return std::nullopt;
    return count;
  }

  Strings clock_reasons(nvmlDevice_t device) const {
    using ReadReasons = nvmlReturn_t(nvmlDevice_t, unsigned long long*);
    unsigned long long bits = 0;
    if (!call<ReadReasons>("nvmlDeviceGetCurrentClocksEventReasons", device, &bits) &&
        !call<ReadReasons>("nvmlDeviceGetCurrentClocksThrottleReasons", device, &bits))
      return {};
    Strings reasons;
    if ((bits & (nvmlClocksThrottleReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown)) != 0)
      reasons.emplace_back(by_heat);
    if ((bits & nvmlClocksThrottleReasonHwPowerBrakeSlowdown) != 0) reasons.emplace_back(by_power_brake);
    if ((bits & nvmlClocksThrottleReasonHwSlowdown) != 0) reasons.emplace_back(by_hardware);
    if ((bits & nvmlClocksThrottleReasonSwPowerCap) != 0) reasons.emplace_back(by_power_cap);
    return reasons;
  }

  std::optional<std::vector<int> > processes_on(nvmlDevice_t device) const {
    using Process = nvmlProcessInfo_v2_t;
    std::set<int> pids;
    const auto add = [&](const char* name) {
      std::vector<Process> found(256);
      auto count = static_cast<unsigned>(found.size());
      if (!call<nvmlReturn_t(nvmlDevice_t, unsigned*, Process*)>(name, device, &count, found.data())) return false;
      for (unsigned i = 0; i < count; ++i) pids.insert(static_cast<int>(found.at(i).pid));
      return true;
    };
    if (!add("nvmlDeviceGetComputeRunningProcesses_v2")) return std::nullopt;
    add("nvmlDeviceGetMPSComputeRunningProcesses_v2");
    return std::vector(pids.begin(), pids.end());
  }

  /// The NVLink GB/s to one peer, or zero if the peers have different link counts. With a switch, all links count.
  double rate_to_a_peer(nvmlDevice_t device) const {
    std::map<std::string, int> links_to;
    unsigned last_link = 0;
    for (unsigned link = 0; link < NVML_NVLINK_MAX_LINKS; ++link) {
      auto active = NVML_FEATURE_DISABLED;
      auto remote = NVML_NVLINK_DEVICE_TYPE_UNKNOWN;
      if (!NVML_CALL(nvmlDeviceGetNvLinkState, device, link, &active) || active != NVML_FEATURE_ENABLED) continue;
      if (!NVML_CALL(nvmlDeviceGetNvLinkRemoteDeviceType, device, link, &remote)) return 0;
      last_link = link;
      if (remote == NVML_NVLINK_DEVICE_TYPE_SWITCH) ++links_to["switch"];
      if (remote != NVML_NVLINK_DEVICE_TYPE_GPU) continue;
      nvmlPciInfo_t pci{};
      if (!NVML_CALL(nvmlDeviceGetNvLinkRemotePciInfo_v2, device, link, &pci)) return 0;
      ++links_to[pci.busId];
    }
    auto counts = list_of<std::set<int> >(links_to, [](const auto& entry) { return entry.second; });
    if (counts.size() != 1) return 0;
    constexpr unsigned speed_of_one_link = 164;  // NVML_FI_DEV_NVLINK_GET_SPEED, which early CUDA 12 lacks
    for (const unsigned id : {unsigned{NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON}, speed_of_one_link}) {
      nvmlFieldValue_t field{.fieldId = id, .scopeId = last_link};
      if (!NVML_CALL(nvmlDeviceGetFieldValues, device, 1, &field) || field.nvmlReturn != NVML_SUCCESS) continue;
      // NVML gives the rate with the line encoding, such as 26.562 or 53.125 GB/s. A link carries 25 or 50.
      constexpr unsigned link_unit_mb_per_s = 25'000;
      const unsigned raw = field.value.uiVal;
      return *counts.begin() * ((raw < link_unit_mb_per_s ? raw : raw - raw % link_unit_mb_per_s) / 1000.0);
    }
    return 0;
  }

  void* library_;
};

}  // namespace

std::unique_ptr<Monitor> open_nvml() { return std::make_unique<NvmlMonitor>(); }

}  // namespace launchmatrix

#endif
