#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "suites/worker/failure.hpp"

namespace launchmatrix {

/// Throws a Failure that names `call` and gives the error by text, number and name.
inline void check_cuda(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  cudaGetLastError();
  throw Failure(std::string(call) + ": " + cudaGetErrorString(error) + " (CUDA error " + std::to_string(error) + ", " +
                cudaGetErrorName(error) + ")");
}

}  // namespace launchmatrix

#define CUDA_CALL(function, ...) ::launchmatrix::check_cuda(function(__VA_ARGS__), #function)
