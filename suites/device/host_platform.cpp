#include "suites/device/host_device.hpp"
#include "suites/worker/platform.hpp"

namespace launchmatrix {

Platform host_platform() {
  return {
      .list_gpus = []() -> std::vector<Gpu> { throw Failure("this worker was built without CUDA", "not-built-in"); },
      .open_host = [] { return std::make_unique<HostDevice>(); },
      .versions = [] { return std::map<std::string, std::string>{}; }};
}

}  // namespace launchmatrix
