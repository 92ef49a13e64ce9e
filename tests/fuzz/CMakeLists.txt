add_library(fuzz_targets STATIC targets.cpp)
target_compile_definitions(fuzz_targets PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_targets PUBLIC harness)

target_sources(unit-tests PRIVATE mutation_test.cpp)
target_link_libraries(unit-tests PRIVATE fuzz_targets)

# Built on demand; see README.md here.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(fuzz EXCLUDE_FROM_ALL main.cpp)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
