#include "suites/worker/platform.hpp"

int main(int argc, char** argv) {
#ifdef LAUNCHMATRIX_CUDA
  return launchmatrix::worker_main(argc, argv, launchmatrix::cuda_platform());
#else
  return launchmatrix::worker_main(argc, argv, launchmatrix::host_platform());
#endif
}
