# An eigensolver in every rank, on all the GPUs that the rank sees. Without a mask, ranks drive the same GPUs.
#   launchmatrix run examples/eigen.yaml
name: eigen
suites: [placement, eigen]
matrix:
  nodes: all
  tasks_per_node: 2
  mask: [inherit, per-rank]
  cpu_bind: none
