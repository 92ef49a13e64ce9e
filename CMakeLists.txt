cmake_minimum_required(VERSION 4.4)
file(STRINGS support/version.hpp version REGEX "launchmatrix_version =")
string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${version}")
project(launchmatrix VERSION ${version} LANGUAGES C CXX)

option(LAUNCHMATRIX_TESTS "Build the tests" OFF)
option(LAUNCHMATRIX_SIMULATIONS "Build the statistical tests of the verdicts" OFF)
option(CMAKE_UNITY_BUILD "Compile files in batches, which is several times faster from scratch" ON)
set(LAUNCHMATRIX_CUDA AUTO CACHE STRING "Build the GPU suites: ON, OFF, or AUTO where nvcc is found")
set(LAUNCHMATRIX_WORKER_SUFFIX "" CACHE STRING "Build only a worker, as launchmatrix-worker-SUFFIX, for another MPI or CUDA")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "g++ ${CMAKE_CXX_COMPILER_VERSION} is too old. Load g++ 13 or later, and run cmake with --fresh.")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# nvcc 13.0 stops at C++20, so the kernels and the headers that they include do too.
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)

set(CMAKE_UNITY_BUILD_BATCH_SIZE 20 CACHE STRING "Files in a batch; 0 for all of a library, which is the least work")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)  # the static libraries compile side by side
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/targets.cmake)
include(cmake/cuda.cmake)
include(cmake/page.cmake)
include(cmake/programs.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 REQUIRED)

launchmatrix_list(cause_ids.inc results/causes/*.cpp "\\.id = (\"[a-z0-9-]+\")" "\\1,")
launchmatrix_library(support LINKS fmt::fmt-header-only Threads::Threads)
launchmatrix_library(results LINKS support nlohmann_json::nlohmann_json)
launchmatrix_embed_page(results)
add_subdirectory(suites)
if(NOT LAUNCHMATRIX_WORKER_SUFFIX STREQUAL "")
  return()
endif()

find_package(yaml-cpp REQUIRED)
find_package(Boost CONFIG REQUIRED)
if(Boost_VERSION VERSION_LESS 1.76)  # Boost.Regex is header-only from that version on; Debian 12 has 1.74
  find_package(Boost CONFIG REQUIRED COMPONENTS regex)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.0)

launchmatrix_library(launchers LINKS results CLI11::CLI11 PkgConfig::hwloc)
launchmatrix_library(harness LINKS launchers Boost::headers $<TARGET_NAME_IF_EXISTS:Boost::regex>
                     $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
launchmatrix_program(launchmatrix-shim launchers/shim/main.cpp)
target_link_libraries(launchmatrix-shim PRIVATE launchers)
# The shim starts for every launch and rank, and loading libstdc++, which libfmt would need too, is half of its time.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" have_static_runtime)
if(have_static_runtime AND CMAKE_BUILD_TYPE STREQUAL "Release")
  target_link_options(launchmatrix-shim PRIVATE -static-libstdc++ -static-libgcc)
endif()

launchmatrix_program(launchmatrix harness/main.cpp)
target_link_libraries(launchmatrix PRIVATE harness)
add_subdirectory(packaging)

enable_testing()
if(LAUNCHMATRIX_TESTS)
  add_subdirectory(tests)
endif()
if(LAUNCHMATRIX_SIMULATIONS)
  add_subdirectory(tests/simulations)
endif()
