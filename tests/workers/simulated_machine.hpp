#pragma once

// The machine that the tests simulate, from the folder $TEST_GPUS. Its GPUs are the files nvidia0, nvidia1, ... there.
// With "mig", those are the instances of one GPU. The folder may also have:
//
// - lost-HOST-N: CUDA does not show that GPU
// - ipc-crashes: sharing memory crashes
// - a folder users-N: the processes of GPU N, one file named for each, to which its ranks add themselves
// - other-namespace: NVML then gives those processes other numbers
// - monitor-hangs and monitor-is-slow: how NVML starts
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace launchmatrix {

inline std::filesystem::path gpu_folder() {
  const char* folder = std::getenv("TEST_GPUS");
  return folder == nullptr ? "/nonexistent" : folder;
}

inline std::string simulated_host() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// The defaults below, changed by machine.json and then by machine-HOST.json.
inline const nlohmann::json& machine() {
  static const auto description = [] {
    auto merged = nlohmann::json::parse(R"({
      "gpu": "Simulated GPU", "driver": "580.65.06", "free_bytes": 0, "max_peers": 99, "mig": false,
      "pcie_generation": 0, "nvlinks": 0, "nvlink_mb_per_s": 0, "health": [{}, {}], "sick_gpu": -1})");
    for (const auto& name : {std::string("machine.json"), "machine-" + simulated_host() + ".json"}) {
      if (std::ifstream file(gpu_folder() / name); file) merged.merge_patch(nlohmann::json::parse(file));
    }
    return merged;
  }();
  return description;
}

inline constexpr int max_simulated_gpus = 10;

/// A stand-in device has no driver, so ENXIO means that the cgroup let the call through.
inline bool can_open_gpu(int number) {
  const int file = ::open((gpu_folder() / ("nvidia" + std::to_string(number))).c_str(), O_RDONLY | O_CLOEXEC);
  return file >= 0 ? ::close(file) == 0 : errno == ENXIO;
}

/// Its last digit is the number of its device file.
inline std::string simulated_uuid(int number, bool is_instance = machine()["mig"]) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%s-%08zx-0000-0000-0000-%012d", is_instance ? "MIG" : "GPU",
                std::hash<std::string>()(simulated_host() + std::to_string(number)) & 0xffffffffU, number);
  return text.data();
}

}  // namespace launchmatrix
