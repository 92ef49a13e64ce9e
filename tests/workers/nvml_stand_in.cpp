// A stand-in for libnvidia-ml.so.1 that answers from the simulated machine. "health" has the readings before and after
// a launch, of the "sick_gpu" or else of all.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#include <csignal>
#include <cstring>
#include <map>

#include "tests/workers/simulated_machine.hpp"

struct nvmlDevice_st {  // NOLINT(readability-identifier-naming)
  int number;
  bool is_instance;
  std::size_t readings = 0;
};

namespace {

using namespace launchmatrix;
namespace fs = std::filesystem;

nvmlDevice_t handle(int number, bool is_instance) {
  static std::map<std::pair<int, bool>, nvmlDevice_st> devices;
  return &devices.try_emplace({number, is_instance}, number, is_instance).first->second;
}

nlohmann::json reading(nvmlDevice_t device) {
  const bool is_meant = machine()["sick_gpu"] == -1 || machine()["sick_gpu"] == device->number;
  return is_meant ? machine()["health"].at(device->readings > 1 ? 1 : 0) : nlohmann::json::object();
}

/// An instance has no clocks, links or error counts of its own.
template <class T>
nvmlReturn_t answer(nvmlDevice_t device, T* to, const T& value) {
  if (device->is_instance) return NVML_ERROR_INVALID_ARGUMENT;
  *to = value;
  return NVML_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

nvmlReturn_t nvmlInitWithFlags(unsigned /*flags*/) {
  while (fs::exists(gpu_folder() / "monitor-hangs")) ::pause();
  if (fs::exists(gpu_folder() / "monitor-is-slow")) ::usleep(200'000);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  const int number = uuid[std::strlen(uuid) - 1] - '0';
  *device = handle(number, uuid[0] == 'M');
  return simulated_uuid(number, uuid[0] == 'M') == uuid ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  std::snprintf(uuid, length, "%s", simulated_uuid(device->number, device->is_instance).c_str());
  return NVML_SUCCESS;
}

// Only the listing of MIG instances counts the GPUs.
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) { return answer(handle(0, false), count, 1U); }
nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  return answer(handle(0, false), device, handle(static_cast<int>(index), false));
}
nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned* count) {
  return answer(device, count, machine()["mig"] ? 7U : 0U);
}
nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index, nvmlDevice_t* instance) {
  return can_open_gpu(static_cast<int>(index)) ? answer(device, instance, handle(static_cast<int>(index), true))
                                               : NVML_ERROR_NOT_FOUND;
}
nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t instance, nvmlDevice_t* device) {
  return instance->is_instance ? answer(handle(0, false), device, handle(0, false)) : NVML_ERROR_INVALID_ARGUMENT;
}

/// A reading begins with the corrected errors.
nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t /*counter*/, unsigned long long* count) {
  const bool corrected = type == NVML_MEMORY_ERROR_TYPE_CORRECTED;
  device->readings += corrected ? 1 : 0;
  return answer(device, count, reading(device).value(corrected ? "corrected_ecc" : "uncorrected_ecc", 0ULL));
}

/// By the name that drivers before 535 know, so that the monitor's second choice is taken.
nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long* reasons) {
  return answer(device, reasons, reading(device).value("clock_reasons", 0ULL));
}

nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned* width) {
  return answer(device, width, reading(device).value("pcie_width", 16U));
}
nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t device, unsigned* width) { return answer(device, width, 16U); }
nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) {
  return answer(device, generation, machine()["pcie_generation"].get<unsigned>());
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_v2_t* processes) {
  const int offset = fs::exists(gpu_folder() / "other-namespace") ? 10'000'000 : 0;
  std::error_code absent;
  *count = 0;
  for (const auto& user : fs::directory_iterator(gpu_folder() / ("users-" + std::to_string(device->number)), absent)) {
    if (const int pid = std::stoi(user.path().filename()); ::kill(pid, 0) == 0)
      processes[(*count)++].pid = pid + offset;
  }
  return NVML_SUCCESS;
}

// All NVLinks lead to a switch.
nvmlReturn_t nvmlDeviceGetP2PStatus(nvmlDevice_t device, nvmlDevice_t /*other*/, nvmlGpuP2PCapsIndex_t /*kind*/,
                                    nvmlGpuP2PStatus_t* status) {
  return answer(device, status, machine()["nvlinks"] > 0 ? NVML_P2P_STATUS_OK : NVML_P2P_STATUS_NOT_SUPPORTED);
}
nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t* state) {
  return link < machine()["nvlinks"] ? answer(device, state, NVML_FEATURE_ENABLED) : NVML_ERROR_NOT_SUPPORTED;
}
nvmlReturn_t nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned /*link*/,
                                                 nvmlIntNvLinkDeviceType_t* type) {
  return answer(device, type, NVML_NVLINK_DEVICE_TYPE_SWITCH);
}
nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int /*count*/, nvmlFieldValue_t* values) {
  values->nvmlReturn = NVML_SUCCESS;
  return answer(device, &values->value.uiVal, machine()["nvlink_mb_per_s"].get<unsigned>());
}
}
// NOLINTEND(readability-identifier-naming)
