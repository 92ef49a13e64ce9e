#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> peer_access_causes() {
  using namespace signs;
  return {
      {.id = "ipc-cgroup-isolation",
       .symptom = "One task works; with two, cudaIpcOpenMemHandle returns \"invalid argument\", or NCCL cannot find or "
                  "reach its peer's GPU.",
       .explanation = "Per-task GPU binding (--gpus-per-task, --gpu-bind) confines each rank to its own GPU with a "
                      "device cgroup, so it cannot open a peer's memory.",
       .fix = "Request GPUs with --gpus-per-node instead of --gpus-per-task, or add --gpu-bind=none, and select the "
              "device by local rank. From Slurm 23.11.4, srun's --gres-flags=allow-task-sharing keeps the binding.",
       .check = "`srun -l nvidia-smi -L` with the same flags lists one GPU per rank.",
       .signatures = {likely("@ipc-open & @cuda1 | @cuda101"), likely("cumemimportfromshareablehandle & @cuda101"),
                      likely("@nccl-p2p & @cuda1 | @cuda101"),
                      likely("nvmldevicegethandlebypcibusid & not found & !~@mig-device"),
                      candidate(0, "@ipc-open & @failed & !already exists | already mapped"),
                      candidate(-1, "@cuda101 & @nccl-cuda & !test cuda failure"),
                      knock_on(candidate(0, "@nccl-cuda & !@cuda2 | @cuda700 | @cuda710 | @cuda719"))}},

      {.id = "ipc-namespace-isolation",
       .symptom =
           "cudaIpcOpenMemHandle returns error 201, invalid device context, when each rank has its own container.",
       .explanation =
           "The ranks are in different PID or IPC namespaces, and CUDA's memory handles do not work across them.",
       .fix = "Run a node's ranks in one container, or share the host's namespaces: --pid=host --ipc=host for Docker "
              "and Podman; no --pid or --containall for Apptainer.",
       .check = "Launch `readlink /proc/self/ns/pid /proc/self/ns/ipc` the same way: ranks on one node print different "
                "numbers.",
       .signatures = {likely("@ipc-open & @cuda201"), likely("@nccl-p2p & @cuda201"),
                      likely("/proc/ & <fd> & mm_posix.c & permission denied | no such file"),
                      candidate(1, "@ipc-open & @failed & !already exists | already mapped"),
                      warning(
                          candidate(0, "process_vm_readv | read -1, expected & errno = 1 | operation not permitted"))}},

      {.id = "managed-memory-ipc",
       .symptom = "cudaIpcGetMemHandle returns \"invalid argument\".",
       .explanation = "A buffer that CUDA IPC cannot export was offered to a peer. It is usually managed memory, and "
                      "sometimes comes from a stream-ordered or virtual-memory pool.",
       .fix = "Allocate communication buffers with cudaMalloc. With Cray MPICH, export "
              "MPICH_GPU_MANAGED_MEMORY_SUPPORT_ENABLED=1.",
       .check = "The error goes away with MPICH_GPU_IPC_ENABLED=0 or UCX_TLS=^cuda_ipc, and the buffer comes from "
                "cudaMallocManaged or -gpu=managed.",
       .signatures = {likely("ipcgetmemhandle & @cuda1"), candidate(0, "ipcgetmemhandle & @failed")}},

      {.id = "peer-access-unsupported",
       .symptom = "CUDA error 217, peer access is not supported between these two devices.",
       .explanation = "The two GPUs have no peer path, so neither can map the other's memory.",
       .fix = "Pick GPUs that share NVLink or a PCIe switch, or turn peer access off: NCCL_P2P_DISABLE=1, "
              "UCX_TLS=^cuda_ipc, MPICH_GPU_IPC_ENABLED=0.",
       .check = "`nvidia-smi topo -p2p r` does not show OK for the pair.",
       .signatures = {likely("@cuda217 & !@falls-back"), warning(likely("@cuda217"))}},

      {.id = "too-many-peers",
       .symptom = "Opening a peer's memory fails with \"peer mapping resources exhausted\" (CUDA error 711).",
       .explanation = "Without NVSwitch, a GPU can map the memory of at most eight others.",
       .fix = "Use at most nine GPUs in a group that shares memory. NCCL and MPI open fewer peers, and are not limited "
              "by this.",
       .check = "The node has ten GPUs or more, and `nvidia-smi topo -m` shows no NVSwitch.",
       .signatures = {certain("peer mapping resources exhausted | cudaErrorTooManyPeers | CUDA_ERROR_TOO_MANY_PEERS")}},

      {.id = "peer-access-failed",
       .symptom = "A rank cannot open a peer's GPU memory, although no cgroup or namespace separates the two.",
       .explanation =
           "The error looks like isolation, but the ranks' records show none, so the driver or the link refused.",
       .fix = "Make sure that all ranks load the same libcuda, and report the node if the kernel log has Xid errors.",
       .check = "`nvidia-smi topo -p2p r` shows OK for the pair, and the launch fails without GPU binding too."},

      {.id = "p2p-acs-iommu",
       .symptom = "Transfers between two GPUs hang, crawl or corrupt data, and the kernel logs IOMMU faults.",
       .explanation =
           "PCIe access control (ACS) or the IOMMU redirects traffic between GPUs, which stalls or corrupts it.",
       .fix = "Work around it with NCCL_P2P_DISABLE=1. Administrators can disable ACS on the PCIe switches and boot "
              "with iommu=pt.",
       .check = "The job passes with NCCL_P2P_DISABLE=1, and `lspci -vvv | grep ACSCtl`, as root, shows SrcValid+.",
       .signatures = {likely("io_page_fault & nvidia | amd-vi"), likely("<dmar> & dma read | dma write & fault"),
                      candidate(-1, "@ib-completion & @ib-protection"), knock_on(candidate(2, "@collective-timeout"))}},

      {.id = "mig-limits",
       .symptom = "A process sees one device on a node with many MIG instances, or peer access between them fails.",
       .explanation =
           "MIG instances have no peer access to each other, and most drivers show a process only one of them.",
       .fix = "Give each process one MIG UUID in CUDA_VISIBLE_DEVICES and use device 0, or request whole GPUs for jobs "
              "that communicate.",
       .check = "`nvidia-smi -L` lists MIG devices.",
       .signatures = {candidate(1, "@cuda101"), candidate(0, "@nccl-duplicate"),
                      likely("@cuda101 | nvmldevicegethandlebypcibusid & ~@mig-device & @failed"),
                      likely("<mig> & !@falls-back & is not supported | does not support | not supported with | not "
                             "supported in | unsupported")}},
  };
}

}  // namespace launchmatrix
