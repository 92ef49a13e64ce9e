# The tests of the GPU code, with the label "gpu". The device contract also runs on the host, as a unit test.
add_executable(device-tests device_contract_test.cpp)
target_link_libraries(device-tests PRIVATE suites_mpi GTest::gmock GTest::gtest_main)
gtest_discover_tests(device-tests DISCOVERY_MODE PRE_TEST TEST_FILTER Host/* PROPERTIES LABELS unit)
if(NOT have_cuda)
  return()
endif()

target_sources(device-tests PRIVATE accumulate_kernels_test.cpp)
target_link_libraries(device-tests PRIVATE suites_cuda)
# Kernels that wait for each other need a hardware queue each, and none may wait for another's code to be loaded.
set(concurrent_kernels CUDA_DEVICE_MAX_CONNECTIONS=32 CUDA_MODULE_LOADING=EAGER)
add_test(NAME gpu.device_contract COMMAND device-tests --gtest_filter=Cuda/*)
add_test(NAME gpu.kernels COMMAND device-tests --gtest_filter=*AccumulateKernels.*)
add_test(NAME gpu.barrier_timeout COMMAND device-tests --gtest_filter=*BarrierTimeout.*)
set(tests gpu.device_contract gpu.kernels gpu.barrier_timeout)
# Under compute-sanitizer, kernels may run one at a time, so it takes the tests in which none waits for another.
find_program(COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
foreach(tool memcheck racecheck synccheck initcheck)
  add_test(NAME gpu.${tool} COMMAND ${COMPUTE_SANITIZER} --tool ${tool} --error-exitcode 1 $<TARGET_FILE:device-tests>
                                    --gtest_filter=Cuda/*:*AccumulateKernels.*OneRankAtATime*)
  list(APPEND tests gpu.${tool})
endforeach()
set_tests_properties(${tests} PROPERTIES LABELS gpu ENVIRONMENT "${concurrent_kernels}" TIMEOUT 240)

add_executable(faulty-gpu-worker faulty_worker.cpp)
target_link_libraries(faulty-gpu-worker PRIVATE suites_mpi suites_cuda)
launchmatrix_search_first(faulty-gpu-worker ${MPI_C_LIBRARIES})
if(TARGET launchmatrix-eigen)
  add_library(wrong-eigenvalue MODULE wrong_eigenvalue.cpp)
  target_link_libraries(wrong-eigenvalue PRIVATE project_options CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()
launchmatrix_pytest_files(gpu)
