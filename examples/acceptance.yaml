# An acceptance test for nodes with four H100 GPUs and InfiniBand. The bounds are placeholders: put in your contract's.
#   launchmatrix submit examples/acceptance.yaml --partition gpu
name: acceptance
suites: [placement, copy, ipc, nccl, mpi]
sizes: [8B, 1MiB, 256MiB]

matrix:
  nodes: [1, 2]
  tasks_per_node: 4
  cpu_bind: cores

limits:
  - {gpus_per_node: 4, model: H100, min_driver: 550.54}
  - {transport: [P2P, NET/IB/GDRDMA]}
  - {benchmark: host-to-device, size: 256MiB, min_bandwidth: 40 GB/s}
  - {benchmark: on-device, size: 256MiB, min_bus_bandwidth: 2.4 TB/s}  # bytes read plus bytes written
  - {nodes: 1, suite: nccl, benchmark: allreduce, size: 256MiB, min_bus_bandwidth: 300 GB/s}
  - {benchmark: bandwidth-inter, size: 1MiB, min_bandwidth: 180 Gb/s}
  - {benchmark: latency-inter, size: 8B, max_latency: 5 us}
