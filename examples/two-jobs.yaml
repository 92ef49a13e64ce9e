# Two jobs at once on a four-GPU node: do they keep off each other's GPUs and cores, and what does it cost them?
#   launchmatrix run examples/two-jobs.yaml
name: two-jobs
suites: [placement, ipc]
sizes: [1KiB, 1MiB]
jobs:
  unmasked: [{mask: inherit}, {mask: inherit}]  # both take GPUs 0 and 1, and fail
  masked: [{mask: "0,2"}, {mask: "1,3"}]
matrix:
  launcher: mpirun
  nodes: [1, 2]
  tasks_per_node: 2
  jobs: [unmasked, masked]
  mps: [off, on]
  cpu_bind: [default, none]  # by default both mpiruns bind to the same two cores
