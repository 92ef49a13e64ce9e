# Everything that launchmatrix needs, without root. scripts/quickstart reads this too, and leaves out the lines with
# a mark whose part the machine has, or has no use for.
name: launchmatrix
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler  # compiler
  - cmake>=4.4
  - make
  - pkg-config
  - benchmark
  - cli11
  - fmt
  - gtest
  - libboost-devel
  - libhwloc
  - libxml2-devel  # hwloc.pc names it
  - nlohmann_json
  - yaml-cpp
  - openmpi>=5  # MPI
  - cuda-nvcc  # CUDA
  - cuda-nvml-dev  # CUDA
  - nccl  # CUDA
  - libcublas-dev  # CUDA
  - libcusolver-dev  # CUDA
  - libcusparse-dev  # CUDA
  - libnvjitlink-dev  # CUDA
