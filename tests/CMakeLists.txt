find_package(GTest REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_compile_definitions(unit-tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           WORKER_FILE="$<TARGET_FILE:launchmatrix-worker>")
if(have_cuda AND CMAKE_CUDA_ARCHITECTURES MATCHES "^([0-9]+)(-real|;|$)")
  target_compile_definitions(unit-tests PRIVATE GPU_ARCHITECTURE=${CMAKE_MATCH_1})
endif()
target_link_libraries(unit-tests PRIVATE harness suites_mpi GTest::gmock GTest::gtest_main)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)
add_subdirectory(fuzz)

add_library(test_worker OBJECT workers/main.cpp workers/simulated_gpus.cpp)
target_link_libraries(test_worker PUBLIC suites)
add_executable(test-worker)
target_link_libraries(test-worker PRIVATE test_worker suites_mpi)

pkg_check_modules(mpich IMPORTED_TARGET mpich)
if(mpich_FOUND)
  launchmatrix_suites_on(suites_mpich PkgConfig::mpich)
  add_executable(test-worker-mpich)
  target_link_libraries(test-worker-mpich PRIVATE test_worker suites_mpich)
endif()

set(LAUNCHMATRIX_PYTHON python3 CACHE STRING "A Python that has pytest")

# One test for each file of pytest tests in `folder`, since the tests of a file share their Slurm clusters.
function(launchmatrix_pytest_files folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "${folder}.\\1" name ${file})
    add_test(NAME ${name} COMMAND ${LAUNCHMATRIX_PYTHON} -m pytest ${file} -q -rs --tb=short -p no:cacheprovider
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS ${folder} ENVIRONMENT LAUNCHMATRIX_BIN=${PROJECT_BINARY_DIR}/bin)
  endforeach()
endfunction()
launchmatrix_pytest_files(integration)
add_subdirectory(gpu)

# Built on demand, as the target `benchmarks`.
add_custom_target(benchmarks)
foreach(name large_cell nights alarms)
  string(REPLACE _ - program ${name})
  add_executable(${program} EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmarks/${name}.cpp)
  target_link_libraries(${program} PRIVATE harness)
  add_dependencies(benchmarks ${program})
endforeach()
add_dependencies(benchmarks launchmatrix launchmatrix-shim launchmatrix-worker)
