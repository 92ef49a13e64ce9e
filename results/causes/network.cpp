#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> network_causes() {
  using namespace signs;
  return {
      {.id = "nccl-socket-interface",
       .symptom = "NCCL works in one node; across nodes it cannot connect, or hangs at start.",
       .explanation = "NCCL chose a network interface that the other nodes cannot reach, such as loopback or a "
                      "container bridge, or found none.",
       .fix = "Export NCCL_SOCKET_IFNAME to all ranks with an interface that joins the nodes (hsn, ib0), or exclude "
              "the bad ones: NCCL_SOCKET_IFNAME=^lo,docker.",
       .check = "Run with NCCL_DEBUG=INFO and compare the interface on each \"Bootstrap\" line with `ip -br addr`.",
       .signatures =
           {certain(
                "no socket interface found | no usable listening interface found | net/socket : no interface found"),
            knock_on(
                likely("@nccl-connect & no route to host | network is unreachable | software caused connection abort")),
            knock_on(likely("@nccl-connect & @connect-failed & ~@unroutable-interface")),
            knock_on(candidate(0, "@nccl-connect & @connect-failed")), knock_on(candidate(0, "@nccl-system")),
            knock_on(candidate(1, "@collective-timeout")),
            likely("socket creation failed : address family not supported | no interface found in the same subnet"),
            ending(candidate(1, "@peer-lost & ~nccl"))}},

      {.id = "nccl-net-plugin-missing",
       .symptom = "NCCL stops with \"network ... not found\".",
       .explanation = "NCCL was told to use a network whose plugin it could not load.",
       .fix = "Load the plugin (aws-ofi-nccl on Slingshot and EFA) and put libnccl-net.so on every rank's "
              "LD_LIBRARY_PATH, or unset NCCL_NET and NCCL_NET_PLUGIN.",
       .check = "Run with NCCL_DEBUG=INFO and read the \"NET/Plugin\" lines.",
       .signatures = {likely("error: network & not found"), likely("failed to initialize any net plugin"),
                      knock_on(candidate(2, "@nccl-usage"))}},

      {.id = "slingshot-no-vni",
       .symptom = "libfabric cannot open a fabric access domain, with RC -38, in a launch on one node.",
       .explanation =
           "Slurm gave the step no Slingshot network id (VNI), as it does for a step on one node that does not ask.",
       .fix = "Give srun --network=single_node_vni, and sbatch too if the site has `single_node_vni=user`. Under PALS, "
              "give --single-node-vni.",
       .check = "SLINGSHOT_VNIS is not set in the step.",
       .signatures = {likely("open a fabric access domain | fi_domain & RC: -38 | function not implemented")}},

      {.id = "imex-channel-missing",
       .symptom = "NCCL says that multi-node NVLink (MNNVL) is available but not working.",
       .explanation =
           "The GPUs are joined by NVLink across nodes, and the job has no IMEX channel through which to share memory.",
       .fix = "Start nvidia-imex on the nodes, and give the job a channel, as Slurm's switch/nvidia_imex does. "
              "NCCL_MNNVL_ENABLE=0 uses the network instead.",
       .check = "The job cannot open any file in /dev/nvidia-caps-imex-channels.",
       .signatures = {certain("MNNVL & is available but not working | is available but not supported"),
                      likely("check the IMEX channel")}},

      {.id = "ib-fabric-config",
       .symptom = "Completions fail with error 12 (retries exceeded), or queue pairs cannot be connected.",
       .explanation = "InfiniBand or RoCE traffic does not get through. The usual reasons are a wrong GID index or "
                      "adapter, a port that is down, and a peer that has died.",
       .fix = "Name working adapters in NCCL_IB_HCA or UCX_NET_DEVICES, and on RoCE set NCCL_IB_GID_INDEX to a "
              "routable entry of `show_gids`. NCCL_IB_DISABLE=1 avoids the fabric.",
       .check = "`ibstat` shows the ports as Active, and `ib_write_bw` runs between the two nodes.",
       .signatures = {knock_on(likely("@ib-completion & !@ib-protection & !@ib-flushed")),
                      candidate(0, "@ib-completion & @ib-protection"),
                      knock_on(candidate(0, "@ib-completion & @ib-flushed")),
                      knock_on(likely("transport retry count exceeded | retry exceeded error | ibv_wc_retry_exc_err | "
                                      "retry count between two mpi")),
                      likely("ibv_modify_qp | ibv_create_ah & failed"), candidate(2, "@verbs-allocation & failed"),
                      knock_on(candidate(2, "@nccl-system"))}},

      {.id = "gpudirect-rdma-off",
       .symptom = "The job runs, but bandwidth between nodes is far below the link's.",
       .explanation = "Traffic between GPUs on different nodes is staged through host memory, because GPUDirect RDMA "
                      "is unavailable or the adapter is too far from the GPU.",
       .fix = "Have nvidia_peermem loaded or use a driver with DMA-BUF, and give each rank an adapter near its GPU. "
              "NCCL_NET_GDR_LEVEL=SYS lifts the distance limit.",
       .check = "Run `lsmod | grep peermem`. With NCCL_DEBUG=INFO, channel lines end in GDRDMA when it is on.",
       .signatures =
           {warning(
                likely("gpu direct rdma disabled | gpudirect rdma disabled & nccl info | <hca> | <gpu> & !~/gdrdma")),
            warning(likely(
                "gpudirect rdma | gpu direct rdma & not available | not supported | is disabled | not detected")),
            likely("ibv_reg_mr | ibv_reg_dmabuf_mr & bad address"),
            candidate(1, "ibv_reg_mr | ibv_reg_dmabuf_mr & failed")}},

      {.id = "memlock-limit",
       .symptom = "Registering memory or creating a queue fails with \"Cannot allocate memory\".",
       .explanation = "The limit on locked memory is too low for the network adapter's buffers. Slurm copies the limit "
                      "from the shell that submitted the job.",
       .fix = "Run `ulimit -l unlimited` before submitting, or pass --propagate=NONE to srun. Docker needs --ulimit "
              "memlock=-1.",
       .check = "`srun sh -c 'ulimit -l'` prints a number instead of \"unlimited\".",
       .signatures =
           {likely("@verbs-allocation & cannot allocate memory | out of memory"),
            likely("please set max locked memory | memlock limits being set too low | memlock limit is set too low"),
            likely("ulimit -l & too low | failed & !@falls-back"), warning(likely("rlimit_memlock is & bytes")),
            warning(likely("can't propagate rlimit_memlock")), candidate(0, "@verbs-allocation & failed"),
            knock_on(candidate(3, "@nccl-system | cxil_map: write error"))}},

      {.id = "shm-too-small",
       .symptom = "NCCL or MPI cannot create a shared-memory segment, or a process dies of a bus error.",
       .explanation = "/dev/shm is too small or full. Containers often get only 64 MB.",
       .fix = "Enlarge it (--shm-size=8g or --ipc=host for Docker; a memory-backed emptyDir in Kubernetes) and remove "
              "stale files. NCCL_SHM_DISABLE=1 avoids it.",
       .check = "Run `df -h /dev/shm` where the ranks run.",
       .signatures = {certain("no space left on device & /dev/shm | shared memory"),
                      likely("posix_fallocate failed & no space left on device & nccl"),
                      likely("error while creating shared memory segment | failed to extend /dev/shm & !permission "
                             "denied | too many open files"),
                      likely("insufficient shared memory (shm) | out of shared memory & dataloader | worker"),
                      likely("not enough memory to write total of | not enough space for & /dev/shm"),
                      likely("unable to write to file /torch_"), knock_on(candidate(1, "@bus-error")),
                      knock_on(candidate(1, "@nccl-system"))}},
  };
}

}  // namespace launchmatrix
