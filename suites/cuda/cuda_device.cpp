#include "suites/cuda/cuda_device.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "suites/cuda/cuda_check.hpp"

namespace launchmatrix {
namespace {

/// cudaDevAttrMpsEnabled, which the headers of early CUDA 12 lack.
constexpr int mps_attribute = 133;

int device_attribute(cudaDeviceAttr attribute, int ordinal) {
  int value = 0;
  CUDA_CALL(cudaDeviceGetAttribute, &value, attribute, ordinal);
  return value;
}

std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

Buffer pinned_words(std::size_t words) {
  void* data = nullptr;
  CUDA_CALL(cudaMallocHost, &data, words * sizeof(Word));
  return {static_cast<Word*>(data), cudaFreeHost};
}

}  // namespace

std::vector<Gpu> list_cuda_gpus() {
  constexpr std::array modes{"default", "exclusive-thread", "prohibited", "exclusive-process"};
  int count = 0;
  CUDA_CALL(cudaGetDeviceCount, &count);
  std::vector<Gpu> gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    CUDA_CALL(cudaGetDeviceProperties, &properties, ordinal);
    gpus.push_back({.uuid = uuid_text(properties.uuid),
                    .pci = fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID, properties.pciBusID,
                                       properties.pciDeviceID),
                    .name = properties.name,
                    .clock_mhz = device_attribute(cudaDevAttrClockRate, ordinal) / 1000,
                    .memory_bytes = properties.totalGlobalMem,
                    .compute_capability = fmt::format("{}.{}", properties.major, properties.minor),
                    .compute_mode = modes.at(device_attribute(cudaDevAttrComputeMode, ordinal))});
  }
  return gpus;
}

GpuCeilings cuda_memory_ceilings(int ordinal) {
  const double transfers_per_s = 2e3 * device_attribute(cudaDevAttrMemoryClockRate, ordinal);
  return {.memory_gb_per_s = transfers_per_s * device_attribute(cudaDevAttrGlobalMemoryBusWidth, ordinal) / 8e9,
          .l2_bytes = static_cast<std::uint64_t>(device_attribute(cudaDevAttrL2CacheSize, ordinal))};
}

CudaDevice::CudaDevice(int ordinal) : ordinal_(ordinal) {
  CUDA_CALL(cudaSetDevice, ordinal);
  CUDA_CALL(cudaStreamCreateWithFlags, &queue_.stream, cudaStreamNonBlocking);
  stream_.reset(queue_.stream);
  report_ = pinned_words(sizeof(KernelReport) / sizeof(Word));
  queue_.report = new (report_.get()) KernelReport{};
  // CUDA graphs support programmatic dependent launch from CUDA 12.3, in the toolkit and in the driver.
  int driver = 0;
  CUDA_CALL(cudaDriverGetVersion, &driver);
  queue_.overlaps_launches =
      std::min(CUDART_VERSION, driver) >= 12030 && device_attribute(cudaDevAttrComputeCapabilityMajor, ordinal) >= 9;
}

std::vector<double> CudaDevice::time_each(int count, const std::function<void(int)>& operation) {
  std::vector<std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>> ends;
  for (int i = 0; i <= count; ++i) {
    cudaEvent_t end = nullptr;
    CUDA_CALL(cudaEventCreate, &end);
    ends.emplace_back(end, cudaEventDestroy);
    operation(i);
    CUDA_CALL(cudaEventRecord, end, stream());
  }
  synchronize();
  std::vector<double> seconds;
  for (int i = 0; i < count; ++i) {
    float milliseconds = 0;
    CUDA_CALL(cudaEventElapsedTime, &milliseconds, ends[i].get(), ends[i + 1].get());
    seconds.push_back(milliseconds / 1e3);
  }
  return seconds;
}

std::optional<bool> CudaDevice::mps() const {
  try {
    return device_attribute(static_cast<cudaDeviceAttr>(mps_attribute), ordinal_) != 0;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

bool CudaDevice::can_share(Sharing sharing) const {
  return sharing == Sharing::handle || has_shareable_descriptors(ordinal_);
}

std::size_t CudaDevice::free_bytes() const {
  std::size_t free = 0;
  std::size_t all = 0;
  CUDA_CALL(cudaMemGetInfo, &free, &all);
  return free;
}

Buffer CudaDevice::allocate(std::size_t words) {
  void* data = nullptr;
  CUDA_CALL(cudaMalloc, &data, words * sizeof(Word));
  return {static_cast<Word*>(data), cudaFree};
}

Buffer CudaDevice::allocate_pinned(std::size_t words) { return pinned_words(words); }

SharedBuffer CudaDevice::allocate_shared(std::size_t words, Sharing sharing) {
  if (sharing == Sharing::descriptor) return allocate_virtual(ordinal_, words);
  // Whole pages of 2 MiB: peers reach a buffer of any other size at as little as half the speed.
  constexpr std::size_t page_words = (std::size_t{2} << 20U) / sizeof(Word);
  SharedBuffer shared{allocate((words + page_words - 1) / page_words * page_words), {}};
  cudaIpcMemHandle_t handle{};
  CUDA_CALL(cudaIpcGetMemHandle, &handle, shared.memory.get());
  std::memcpy(shared.exported.handle.data(), &handle, sizeof handle);
  return shared;
}

Buffer CudaDevice::open(const Export& exported, Sharing sharing) {
  if (sharing == Sharing::descriptor) return open_virtual(ordinal_, exported);
  cudaIpcMemHandle_t handle{};
  std::memcpy(&handle, exported.handle.data(), sizeof handle);
  void* data = nullptr;
  CUDA_CALL(cudaIpcOpenMemHandle, &data, handle, cudaIpcMemLazyEnablePeerAccess);
  return {static_cast<Word*>(data), cudaIpcCloseMemHandle};
}

void CudaDevice::fill(Word* data, std::size_t words, const Pattern& pattern) {
  launch_fill(queue_, data, words, pattern);
}

void CudaDevice::copy(Word* to, const Word* from, std::size_t words) {
  CUDA_CALL(cudaMemcpyAsync, to, from, words * sizeof(Word), cudaMemcpyDefault, stream());
}

void CudaDevice::accumulate(const PeerGroup& group, std::size_t words) {
  launch_accumulate(queue_, group, words, false);
}

void CudaDevice::accumulate_in_step(const PeerGroup& group, std::size_t words, int count) {
  // A short sum takes the GPU less time than launching it takes the host, so runs of them are replayed as a graph.
  constexpr int sums_in_graph = 16;
  if (graph_of_ != std::pair(group.buffers[group.self], words)) {
    CUDA_CALL(cudaStreamBeginCapture, stream(), cudaStreamCaptureModeThreadLocal);
    for (int i = 0; i < sums_in_graph; ++i) launch_accumulate(queue_, group, words, true);
    cudaGraph_t captured = nullptr;
    CUDA_CALL(cudaStreamEndCapture, stream(), &captured);
    const std::unique_ptr<CUgraph_st, cudaError_t (*)(cudaGraph_t)> owner(captured, cudaGraphDestroy);
    cudaGraphExec_t runnable = nullptr;
    CUDA_CALL(cudaGraphInstantiate, &runnable, captured);
    graph_.reset(runnable);
    CUDA_CALL(cudaGraphUpload, runnable, stream());
    graph_of_ = {group.buffers[group.self], words};
  }
  for (; count >= sums_in_graph; count -= sums_in_graph) CUDA_CALL(cudaGraphLaunch, graph_.get(), stream());
  for (; count > 0; --count) launch_accumulate(queue_, group, words, true);
}

void CudaDevice::synchronize() {
  CUDA_CALL(cudaStreamSynchronize, stream());
  if (std::exchange(queue_.report->barrier_timed_out, 0) != 0) {
    throw Failure("a peer's kernel did not reach the barrier in the GPU", "hang");
  }
}

/// Synchronizes the whole device. After a kernel or a GPU-to-GPU message, each Open MPI reduction takes 3.5 µs longer
/// until cudaDeviceSynchronize is called. Synchronizing the stream is not enough.
void CudaDevice::settle() {
  synchronize();
  CUDA_CALL(cudaDeviceSynchronize);
}

std::optional<std::size_t> CudaDevice::find_mismatch(const Word* data, std::size_t words, const Pattern& pattern) {
  launch_verify(queue_, data, words, pattern);
  synchronize();
  const Word mismatch = std::exchange(queue_.report->mismatch, 0);
  return mismatch == 0 ? std::nullopt : std::optional<std::size_t>(mismatch - 1);
}

}  // namespace launchmatrix
