# srun against mpirun, as each binds by default and with the same binding.
#   launchmatrix submit examples/srun-vs-mpirun.yaml --wait
#   launchmatrix compare --by launcher
name: srun-vs-mpirun
suites: [placement, ipc, nccl]
sizes: [8B, 1KiB, 32KiB]
repeat: 3  # the fewest launches that tell a difference from noise
matrix:
  launcher: [srun, mpirun]
  tasks_per_node: 2
  cpus_per_task: 4
  cpu_bind: [default, cores]
  # These two let it run on a single GPU too.
  mps: on
  nccl_transport: network
