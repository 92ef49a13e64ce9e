# What MPS does for ranks that share one GPU.
#   launchmatrix run examples/one-gpu.yaml
#   launchmatrix compare --by mps
name: one-gpu
suites: [placement, ipc, mpi, nccl]
sizes: [8B, 1KiB, 1MiB]
matrix:
  tasks_per_node: 2
  mps: [off, on]
  cpu_bind: none
  nccl_transport: [auto, network]  # with auto, NCCL refuses to share a GPU
expect:
  - {nccl_transport: auto, suite: nccl, cause: ranks-share-one-gpu}
