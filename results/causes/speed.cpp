#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> speed_causes() {
  return {
      {.id = "below-limit",
       .symptom = "A figure, transport, GPU model or driver misses the limit that the matrix sets.",
       .explanation = "What was found is not what the matrix's `limits` demand.",
       .fix = "Compare the node, and the cell's CPU binding, MPS setting and transport, with one that meets the limit, "
              "and check that the limit suits this hardware.",
       .check = "`launchmatrix compare RUN --by AXIS` shows which choice costs the time."},

      {.id = "slower-than-baseline",
       .symptom = "A figure is worse than in the accepted run or on earlier nights.",
       .explanation = "The figure is worse than its baseline by more than the noise of the two.",
       .fix = "Look for a changed driver, library or setting. If the change is intended, give this run's folder to "
              "`launchmatrix accept`.",
       .check = "`launchmatrix compare OLD_RUN NEW_RUN` puts the two side by side."},

      {.id = "slow-node",
       .symptom = "One node is slower than its twins.",
       .explanation = "This node is slower than the others at the same work.",
       .fix = "Look for throttling, a narrowed PCIe link or stray processes, and leave the node out with --exclude "
              "meanwhile.",
       .check = "Run `nvidia-smi -q -d PERFORMANCE,CLOCK` and `top` on the node."},

      {.id = "slow-link",
       .symptom = "One pair of nodes or GPUs is slower than the other pairs.",
       .explanation = "This link is slower than the others of its kind.",
       .fix = "Report the pair, and have its cable, port and error counters checked.",
       .check = "`ibstat` and `nvidia-smi nvlink -s` at both ends show the rate of each link."},

      {.id = "gpu-busy",
       .symptom = "Figures are marked \"busy GPU\".",
       .explanation = "A process that is not of this launch had the GPU open, so the figures may be too slow.",
       .fix = "Ask for the whole node with --exclusive, or have the stray process ended, and measure again.",
       .check = "`nvidia-smi` on the node lists the processes of each GPU."},

      {.id = "gpu-throttled",
       .symptom = "Figures are marked \"throttled GPU\".",
       .explanation = "The GPU lowered its clocks to protect itself, so the figures may be too slow.",
       .fix = "Have the node's cooling and power supply checked, and leave it out with --exclude meanwhile.",
       .check = "Run `nvidia-smi -q -d PERFORMANCE,TEMPERATURE` on the node under load."},

      {.id = "pcie-link-narrowed",
       .symptom = "Copies between host and GPU reach a half or a quarter of the usual rate.",
       .explanation = "The GPU's PCIe link uses fewer lanes than it has.",
       .fix = "Have the GPU and its riser reseated.",
       .check = "Under load, run `nvidia-smi --query-gpu=pcie.link.width.current,pcie.link.width.max --format=csv`."},

      {.id = "sockets-despite-rdma",
       .symptom = "NCCL works between nodes, at a fraction of the fabric's speed.",
       .explanation = "NCCL fell back to TCP sockets, although the nodes have RDMA adapters.",
       .fix = "Unset NCCL_IB_DISABLE and NCCL_NET, and check NCCL_IB_HCA. A container needs libibverbs and "
              "/dev/infiniband; Slingshot and EFA need the aws-ofi-nccl plugin.",
       .check = "With NCCL_DEBUG=INFO, the lines that start with NET/ say which adapters NCCL found."},

      {.id = "network-bypassed",
       .symptom = "A cell with `nccl_transport: network` has figures as fast as NVLink's.",
       .explanation = "NCCL joined the ranks by NVLink or shared memory, so the network was not tested.",
       .fix = "Remove NCCL_HOSTID and NCCL_MNNVL_ENABLE from the cell's wrapper and from NCCL's configuration files.",
       .check = "With NCCL_DEBUG=INFO, every channel line must say NET."},

      {.id = "health-not-read",
       .symptom = "The report says that a GPU's health was not read.",
       .explanation = "NVML gave no reading, so ECC errors, throttling and a narrowed link would not have been seen.",
       .fix = "Build with nvml.h, and make libnvidia-ml.so.1 visible to the ranks. If NVML does not answer, have the "
              "driver checked. To run without these checks, name this cause under `expect`.",
       .check = "`nvidia-smi -q` on the node must answer within a few seconds."},

      {.id = "slowed-over-time",
       .symptom = "A figure is worse in the later rounds of a burn-in than in the first.",
       .explanation = "The node became slower as the run went on, as it does when it overheats or a link retrains.",
       .fix = "Have its cooling, power supply and error counters checked.",
       .check = "Run `nvidia-smi -q -d PERFORMANCE,TEMPERATURE` on the node under load."},

      {.id = "host-staging-despite-nvlink",
       .symptom = "NCCL works within a node, at a fraction of NVLink's speed.",
       .explanation = "NCCL sent data through host memory or the network between GPUs that NVLink joins.",
       .fix = "Unset NCCL_P2P_DISABLE and NCCL_P2P_LEVEL, and let each rank open its peers' GPUs: under srun, add "
              "--gres-flags=allow-task-sharing or --gpu-bind=none.",
       .check =
           "`nvidia-smi topo -m` shows the links. With NCCL_DEBUG=INFO, channel lines say P2P when NCCL uses them."},
  };
}

}  // namespace launchmatrix
