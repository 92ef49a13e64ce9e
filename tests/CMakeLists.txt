file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE harness GTest::gmock GTest::gtest_main)
add_test(NAME unit COMMAND unit-tests)
