#include "suites/device/host_device.hpp"
#include "suites/worker/platform.hpp"

namespace launchmatrix {

namespace {

/// All suites but nccl, which the CUDA platform adds if the worker links NCCL.
std::map<std::string, SuiteFactory> linked_suites() {
  std::map<std::string, SuiteFactory> suites;
#define SUITE(name) \
  if constexpr (std::string_view(#name) != "nccl") suites[#name] = make_##name##_suite;
#include "suites.inc"
#undef SUITE
  return suites;
}

}  // namespace

Platform host_platform() {
  return {
      .list_gpus = []() -> std::vector<Gpu> { throw Failure("this worker was built without CUDA", "not-built-in"); },
      .open_host = [] { return std::make_unique<HostDevice>(); },
      .suites = linked_suites(),
      .versions = [] { return std::map<std::string, std::string>{}; }};
}

}  // namespace launchmatrix
