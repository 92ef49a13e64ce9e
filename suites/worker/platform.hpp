#pragma once

#include <map>

#include "suites/worker/monitor.hpp"
#include "suites/worker/suite.hpp"

namespace launchmatrix {

/// What one build of the worker can run on.
struct Platform {
  /// The visible GPUs, at least one. Throws Failure.
  std::function<std::vector<Gpu>()> list_gpus;
  std::function<std::unique_ptr<Device>(int ordinal)> open_gpu;
  std::function<std::unique_ptr<Device>()> open_host;
  std::map<std::string, SuiteFactory> suites;
  std::map<std::string, std::function<void()>> before_mpi;  ///< what a suite must do before MPI_Init
  std::function<std::map<std::string, std::string>()> versions;
  /// A visible GPU's memory bandwidth and cache size. This and `open_monitor` are set if the platform has GPUs.
  std::function<GpuCeilings(int ordinal)> memory_ceilings;
  MonitorFactory open_monitor;
  fs::path device_folder = "/dev";
  bool simulated = false;
};

/// Host memory only: asking for a GPU is a failure.
Platform host_platform();
/// Host memory, and the GPUs of the CUDA that it was built with.
Platform cuda_platform();

/// Only in a worker that links NCCL.
void add_nccl_suite(Platform& platform);

/// The platform's visible GPUs. A MIG instance has the UUID by which the mask names it, since CUDA may give its GPU's.
std::vector<Gpu> visible_gpus(const Platform& platform);

/// Asks the MPS daemon whether this process, which must have opened its GPU, is a client. Drivers before 550 cannot
/// tell.
std::optional<bool> is_listed_as_mps_client();

/// Picks a GPU as applications do, by local rank modulo the visible GPUs, and fills in `rank`.
/// Calls `chosen` before opening the GPU, which is slow.
std::unique_ptr<Device> choose_device(
    const Platform& platform, bool uses_gpus, int local_rank, Rank& rank, const std::function<void()>& chosen = [] {});

/// The main function of a worker program.
int worker_main(int argc, char** argv, const Platform& platform);

/// Runs the workload's suites in order: each one's checks as GoogleTest cases, then its timings as Google Benchmark
/// runs. Both libraries must have read their flags. The timings are repeated for `sustain_s` in all. Returns
/// whether all passed.
bool run_suites(Context& context, const Platform& platform, double sustain_s);

}  // namespace launchmatrix
