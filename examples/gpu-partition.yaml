# A nightly matrix for a partition with four GPUs in each node.
#   launchmatrix submit examples/gpu-partition.yaml --partition gpu
name: gpu-partition
suites: [placement, ipc, nccl, mpi]
sizes: 8B..64MiB  # doubling
timeout: 60s      # for each launch

matrix:
  # The two usual ways to give each rank a GPU, under both launchers.
  - launcher: [srun, mpirun]
    nodes: [1, 2]
    tasks_per_node: [2, 4]
    gpus_per_task: [1, all]
    cpu_bind: cores
  # Two ranks on each GPU. NCCL allows that only through its network path.
  - launcher: srun
    tasks_per_node: 8
    mask: per-rank
    mps: [off, on]
    nccl_transport: network

exclude:
  - {nodes: 2, tasks_per_node: 2}

# Where Slurm confines each task to its GPU, peer access fails by design.
expect:
  - {launcher: srun, gpus_per_task: 1, suite: [ipc, nccl, mpi], cause: ipc-cgroup-isolation}
