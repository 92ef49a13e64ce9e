# A few minutes on two nodes. Runs with the same name share a history.
name: nightly
suites: [placement, copy, ipc, nccl, mpi]
sizes: 8B..64MiB
matrix:
  launcher: [srun, mpirun]
  nodes: [1, 2]
  tasks_per_node: 4
  mask: [inherit, per-rank]
  cpu_bind: cores
