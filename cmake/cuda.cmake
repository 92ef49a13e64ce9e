# Finds CUDA, NCCL and NVML's header. Sets have_cuda, have_nccl and have_nvml.
include(CheckLanguage)

set(LAUNCHMATRIX_NCCL AUTO CACHE STRING "Build the nccl suite: ON, OFF, or AUTO where NCCL is found")
set(LAUNCHMATRIX_NVML AUTO CACHE STRING "Read the GPUs' health: ON, OFF, or AUTO where nvml.h is found")

# An error if the option for `part` insists on it.
function(launchmatrix_without part effect advice)
  if(LAUNCHMATRIX_${part} AND NOT LAUNCHMATRIX_${part} STREQUAL "AUTO")
    message(FATAL_ERROR "LAUNCHMATRIX_${part} is on, but ${part} is missing. ${advice}")
  endif()
  message(STATUS "Building without ${part}: ${effect}")
endfunction()

set(have_cuda OFF)
set(have_nccl OFF)
set(have_nvml OFF)
if(LAUNCHMATRIX_CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)  # a module may have been loaded since the last search
  endif()
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(have_cuda ON)
  endif()
endif()
if(NOT have_cuda)
  launchmatrix_without(CUDA "the worker can use host memory only"
                       "Put nvcc on PATH, with a host compiler that it supports.")
  foreach(part NCCL NVML)
    launchmatrix_without(${part} "it needs CUDA" "It needs CUDA.")
  endforeach()
  return()
endif()

# Login nodes have no GPU to ask. nvcc knows its own list better than an older CMake does.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(REMOVE_DUPLICATES known)
  list(SORT known COMPARE NATURAL)
  list(FILTER known EXCLUDE REGEX "^[3-6].$")  # barriers in kernels need Volta
  list(GET known 0 oldest)
  list(FILTER known INCLUDE REGEX "^(${oldest}|.*0)$")
  list(POP_BACK known newest)
  list(TRANSFORM known APPEND -real)
  set(CMAKE_CUDA_ARCHITECTURES ${known} ${newest} CACHE STRING "GPU architectures")
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
# CMake 3.25 drops CUDA_STANDARD 20.
target_compile_options(project_options INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 --threads=0>)

set(nccl_hints $ENV{NCCL_HOME} $ENV{NCCL_ROOT} $ENV{NCCL_DIR} ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_BIN_DIR}/..)
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${nccl_hints} ENV CPATH PATH_SUFFIXES include)
find_library(NCCL_LIBRARY nccl HINTS ${nccl_hints} ENV LD_LIBRARY_PATH PATH_SUFFIXES lib lib64)
if(LAUNCHMATRIX_NCCL AND NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  set(have_nccl ON)
else()
  launchmatrix_without(NCCL "the nccl suite will fail as not built in" "Set NCCL_HOME.")
endif()

# The library comes with the driver, and is loaded at run time.
find_path(NVML_INCLUDE_DIR nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV CPATH)
if(LAUNCHMATRIX_NVML AND NVML_INCLUDE_DIR)
  set(have_nvml ON)
else()
  launchmatrix_without(NVML "the GPUs' health will not be read" "Set NVML_INCLUDE_DIR to the folder of nvml.h.")
endif()
