# The workers of the integration tests.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

list(APPEND CMAKE_INSTALL_RPATH $ORIGIN)

add_library(test_worker OBJECT main.cpp simulated_gpus.cpp)
target_link_libraries(test_worker PUBLIC suites)
# The mpi suite looks up the stand-in for MPI's CUDA query by its name.
target_link_options(test_worker INTERFACE LINKER:--export-dynamic-symbol=MPIX_Query_cuda_support)
if(have_nvml)
  # It has NVML's name, so a worker that links it finds it already loaded.
  add_library(nvidia-ml SHARED nvml_stand_in.cpp)
  set_target_properties(nvidia-ml PROPERTIES SOVERSION 1)
  target_include_directories(nvidia-ml SYSTEM PRIVATE ${NVML_INCLUDE_DIR})
  target_link_libraries(nvidia-ml PRIVATE project_options nlohmann_json::nlohmann_json)
  target_link_options(test_worker INTERFACE LINKER:--no-as-needed)
  target_link_libraries(test_worker PUBLIC nvidia-ml)
endif()

add_executable(test-worker)
target_link_libraries(test-worker PRIVATE test_worker suites_mpi)
if(have_nccl)
  target_sources(test-worker PRIVATE nccl_stand_in.cpp)
  target_compile_definitions(test-worker PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(test-worker PRIVATE suites_nccl)
endif()

pkg_check_modules(mpich IMPORTED_TARGET mpich)
if(mpich_FOUND)
  launchmatrix_suites_on(suites_mpich PkgConfig::mpich)
  add_executable(test-worker-mpich)
  target_link_libraries(test-worker-mpich PRIVATE test_worker suites_mpich)
endif()
