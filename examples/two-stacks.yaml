# Open MPI against MPICH in one run. Each needs a worker that was built with it (docs/launchers.md).
#   launchmatrix run examples/two-stacks.yaml
#   launchmatrix compare --by stack
name: two-stacks
suites: [placement, mpi]
repeat: 3
stack:
  open-mpi:
    setup: [module load openmpi]
  mpich:
    setup: [module load mpich]
    worker: launchmatrix-worker-mpich  # beside launchmatrix, or on PATH
matrix:
  stack: [open-mpi, mpich]
  tasks_per_node: 2
  cpu_bind: cores
