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
# One process runs them all, since loading the libraries takes longer than most tests. GTEST_FILTER selects some.
add_test(NAME unit COMMAND unit-tests --gtest_brief=1)
set_tests_properties(unit PROPERTIES LABELS unit)
add_subdirectory(fuzz)

add_subdirectory(gpu)

# Built on demand, as the target `benchmarks`.
add_custom_target(benchmarks)
foreach(name large_cell nights alarms burn_in)
  string(REPLACE _ - program ${name})
  add_executable(${program} EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmarks/${name}.cpp)
  target_link_libraries(${program} PRIVATE harness)
  add_dependencies(benchmarks ${program})
endforeach()
add_dependencies(benchmarks launchmatrix launchmatrix-shim launchmatrix-worker)
