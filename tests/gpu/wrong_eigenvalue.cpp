// For LD_PRELOAD: cuSOLVER's real solver runs, and then one of its eigenvalues is overwritten in the GPU.
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <dlfcn.h>

extern "C" cusolverStatus_t cusolverDnDsyevd(cusolverDnHandle_t handle, cusolverEigMode_t mode,
                                             cublasFillMode_t triangle, int order, double* matrix, int stride,
                                             double* values, double* work, int work_size, int* info) {
  const auto solve = reinterpret_cast<decltype(&cusolverDnDsyevd)>(::dlsym(RTLD_NEXT, "cusolverDnDsyevd"));
  const auto status = solve(handle, mode, triangle, order, matrix, stride, values, work, work_size, info);
  cudaDeviceSynchronize();
  cudaMemcpy(values + order / 2, values, sizeof(double), cudaMemcpyDeviceToDevice);
  cudaDeviceSynchronize();
  return status;
}
