# Statistical tests of the verdicts. They judge thousands of simulated runs, so they belong in an optimised build.
find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(simulations plants_test.cpp rates_test.cpp)
set_target_properties(simulations PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(simulations PRIVATE harness GTest::gtest_main)
gtest_discover_tests(simulations DISCOVERY_MODE PRE_TEST PROPERTIES LABELS simulation)
