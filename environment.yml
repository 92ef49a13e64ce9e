# Everything that launchmatrix needs, without root. scripts/quickstart reads this too, and leaves out the lines with
# a mark whose part the machine has, or has no use for.
name: launchmatrix
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler  # compiler
  - cmake>=3.22
  - make
  - pkg-config
  - benchmark>=1.7
  - cli11
  - fmt
  - gtest
  - libhwloc>=2
  - libxml2-devel  # hwloc.pc names it
  - nlohmann_json>=3.11
  - yaml-cpp
  - openmpi>=5  # MPI
  - cuda-version=12  # CUDA
  - cuda-nvcc  # CUDA
  - cuda-nvml-dev  # CUDA
  - nccl  # CUDA
  - libcublas-dev  # CUDA
  - libcusolver-dev  # CUDA
  - libcusparse-dev  # CUDA
  - libnvjitlink-dev  # CUDA
