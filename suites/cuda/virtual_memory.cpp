#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "suites/cuda/cuda_device.hpp"
#include "suites/worker/failure.hpp"
#include "support/files.hpp"

namespace launchmatrix {
namespace {

// libcuda is loaded at run time, so that the worker starts on a node without a driver and can report that.
void* driver_symbol(const char* name) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  void* symbol = driver != nullptr ? ::dlsym(driver, name) : nullptr;
  if (symbol == nullptr) throw Failure(fmt::format("the driver has no {}", name), "driver-too-old");
  return symbol;
}

#define DRIVER(function) reinterpret_cast<decltype(&(function))>(driver_symbol(#function))
#define DRIVER_CALL(function, ...) check_driver(DRIVER(function)(__VA_ARGS__), #function)

void check_driver(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* text = "unknown error";
  DRIVER(cuGetErrorString)(result, &text);
  throw Failure(fmt::format("{}: {} (CUDA error {})", call, text, static_cast<int>(result)));
}

/// Physical memory and the addresses at which it is mapped.
struct VirtualMapping {
  VirtualMapping() = default;
  VirtualMapping(const VirtualMapping&) = delete;
  VirtualMapping& operator=(const VirtualMapping&) = delete;
  ~VirtualMapping() {
    if (address != 0) {
      DRIVER(cuMemUnmap)(address, bytes);
      DRIVER(cuMemAddressFree)(address, bytes);
    }
    if (memory != 0) DRIVER(cuMemRelease)(memory);
  }

  CUmemGenericAllocationHandle memory = 0;
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  Fd descriptor;
};

Buffer map_virtual(int ordinal, const std::shared_ptr<VirtualMapping>& mapping) {
  DRIVER_CALL(cuMemAddressReserve, &mapping->address, mapping->bytes, 0, 0, 0);
  DRIVER_CALL(cuMemMap, mapping->address, mapping->bytes, 0, mapping->memory, 0);
  CUmemAccessDesc access{};
  access.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  access.location.id = ordinal;
  access.flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  DRIVER_CALL(cuMemSetAccess, mapping->address, mapping->bytes, &access, 1);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<Word*>(mapping->address), [owner = mapping](Word*) mutable { owner.reset(); }};
}

}  // namespace

bool has_shareable_descriptors(int ordinal) {
  int supported = 0;
  DRIVER_CALL(cuDeviceGetAttribute, &supported, CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED,
              ordinal);
  return supported != 0;
}

SharedBuffer allocate_virtual(int ordinal, std::size_t words) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = ordinal;
  std::size_t unit = 0;
  DRIVER_CALL(cuMemGetAllocationGranularity, &unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);

  const auto mapping = std::make_shared<VirtualMapping>();
  mapping->bytes = (words * sizeof(Word) + unit - 1) / unit * unit;
  DRIVER_CALL(cuMemCreate, &mapping->memory, mapping->bytes, &properties, 0);
  Export exported{.bytes = mapping->bytes};
  DRIVER_CALL(cuMemExportToShareableHandle, &exported.descriptor, mapping->memory,
              CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
  mapping->descriptor = Fd(exported.descriptor);
  return {map_virtual(ordinal, mapping), exported};
}

Buffer open_virtual(int ordinal, const Export& exported) {
  const auto mapping = std::make_shared<VirtualMapping>();
  mapping->bytes = exported.bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void* descriptor = reinterpret_cast<void*>(static_cast<std::intptr_t>(exported.descriptor));
  DRIVER_CALL(cuMemImportFromShareableHandle, &mapping->memory, descriptor, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
  return map_virtual(ordinal, mapping);
}

}  // namespace launchmatrix
