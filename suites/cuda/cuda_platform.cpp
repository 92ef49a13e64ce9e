#include <fmt/format.h>

#include "suites/cuda/cuda_device.hpp"
#include "suites/worker/monitor.hpp"
#include "suites/worker/platform.hpp"

#ifdef LAUNCHMATRIX_NCCL
#include <nccl.h>
#endif

namespace launchmatrix {
namespace {

std::map<std::string, std::string> cuda_versions() {
  const auto dotted = [](int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); };
  std::map<std::string, std::string> versions{{"cuda", dotted(CUDART_VERSION)}};
  int version = 0;
  if (cudaDriverGetVersion(&version) == cudaSuccess && version != 0) versions["driver_cuda"] = dotted(version);
  if (const fs::path module = "/sys/module/nvidia/version"; fs::exists(module))
    versions["driver"] = trim(read_file(module));
#ifdef LAUNCHMATRIX_NCCL
  ncclGetVersion(&version);
  versions["nccl"] = fmt::format("{}.{}.{}", version / 10000, version % 10000 / 100, version % 100);
#endif
  return versions;
}

}  // namespace

Platform cuda_platform() {
  Platform platform = host_platform();
  platform.list_gpus = list_cuda_gpus;
  platform.open_gpu = [](int ordinal) { return std::make_unique<CudaDevice>(ordinal); };
  platform.memory_ceilings = cuda_memory_ceilings;
  platform.open_monitor = open_nvml;
  platform.versions = cuda_versions;
#ifdef LAUNCHMATRIX_NCCL
  add_nccl_suite(platform);
#endif
  return platform;
}

}  // namespace launchmatrix
