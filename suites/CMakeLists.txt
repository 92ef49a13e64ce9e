find_package(MPI REQUIRED COMPONENTS C)
find_package(GTest REQUIRED)
find_package(benchmark 1.7 REQUIRED)

launchmatrix_list(suites.inc */*_suite.cpp "> make_([a-z0-9_]+)_suite\\(" "SUITE(\\1)")

# Only the *.mpi.cpp files include mpi.h, so a worker for another MPI compiles just those again.
file(GLOB_RECURSE common_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER common_sources EXCLUDE REGEX "/suites/(main\\.cpp|cuda/.*|nccl/(communicator|nccl_suite).*|eigen/main\\.cpp|.*\\.mpi\\.cpp)$")
add_library(suites STATIC ${common_sources})
target_link_libraries(suites PUBLIC results CLI11::CLI11 GTest::gtest benchmark::benchmark ${CMAKE_DL_LIBS})

# The library `name`: the suites, on the MPI that the target `mpi` stands for.
function(launchmatrix_suites_on name mpi)
  file(GLOB_RECURSE mpi_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/suites/*.mpi.cpp)
  add_library(${name} OBJECT ${mpi_sources})
  target_compile_definitions(${name} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(${name} PUBLIC suites ${mpi})
endfunction()
launchmatrix_suites_on(suites_mpi MPI::MPI_C)

launchmatrix_program(launchmatrix-worker main.cpp)
target_link_libraries(launchmatrix-worker PRIVATE suites_mpi)
launchmatrix_search_first(launchmatrix-worker ${MPI_C_LIBRARIES})
if(NOT LAUNCHMATRIX_WORKER_SUFFIX STREQUAL "")
  if(NOT LAUNCHMATRIX_WORKER_SUFFIX MATCHES "^[A-Za-z0-9][A-Za-z0-9_.+-]*$")
    message(FATAL_ERROR "LAUNCHMATRIX_WORKER_SUFFIX must be a word such as mpich, with no dash in front.")
  endif()
  set_target_properties(launchmatrix-worker PROPERTIES OUTPUT_NAME launchmatrix-worker-${LAUNCHMATRIX_WORKER_SUFFIX})
endif()

if(have_cuda)
  file(GLOB kernel_sources CONFIGURE_DEPENDS cuda/*.cu)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp)
  add_library(kernels STATIC ${kernel_sources})
  target_link_libraries(kernels PRIVATE project_options)
  set_target_properties(kernels PROPERTIES UNITY_BUILD OFF)
  add_library(suites_cuda STATIC ${cuda_sources})
  target_compile_definitions(suites_cuda PUBLIC LAUNCHMATRIX_CUDA)
  target_link_libraries(suites_cuda PUBLIC suites kernels CUDA::cudart_static)
  target_link_libraries(launchmatrix-worker PRIVATE suites_cuda)

  if(TARGET CUDA::cusolver AND LAUNCHMATRIX_WORKER_SUFFIX STREQUAL "")
    # It links neither MPI nor NCCL, so it names the few sources that it shares with the worker.
    launchmatrix_program(launchmatrix-eigen eigen/main.cpp eigen/spectrum.cpp worker/choose_device.cpp worker/recorder.cpp
                         device/device.cpp cuda/cuda_device.cpp cuda/virtual_memory.cpp)
    target_link_libraries(launchmatrix-eigen PRIVATE results kernels CUDA::cusolver CUDA::cudart_static ${CMAKE_DL_LIBS})
  endif()
endif()

if(have_nvml)
  target_compile_definitions(suites PRIVATE LAUNCHMATRIX_NVML)
  target_include_directories(suites SYSTEM PRIVATE ${NVML_INCLUDE_DIR})
endif()

if(have_nccl)
  # By itself, since the tests link it with a stand-in for NCCL.
  add_library(suites_nccl OBJECT nccl/communicator.cpp nccl/nccl_suite.cpp)
  target_include_directories(suites_nccl SYSTEM PUBLIC ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(suites_nccl PUBLIC suites)
  target_compile_definitions(suites_cuda PRIVATE LAUNCHMATRIX_NCCL)
  target_link_libraries(suites_cuda PRIVATE suites_nccl)
  target_link_libraries(suites_cuda PUBLIC ${NCCL_LIBRARY})
  launchmatrix_search_first(launchmatrix-worker ${NCCL_LIBRARY})
endif()
