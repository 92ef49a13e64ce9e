#include <gmock/gmock.h>

#include <set>

#include "harness/diagnosis/log_diagnosis.hpp"
#include "results/causes/causes.hpp"

namespace launchmatrix {
namespace {

struct LogWordings {
  std::string_view cause;
  Strings logs;
};

/// Logs that settle the cause.
const std::vector<LogWordings> deciding_logs = {
    {"too-many-peers", {"cudaDeviceEnablePeerAccess: peer mapping resources exhausted"}},
    {"slingshot-no-vni",
     {"n1:7:9 [0] NCCL WARN NET/OFI Couldn't open a fabric access domain. RC: -38, ERROR: Function not implemented"}},
    {"imex-channel-missing",
     {"n1:7:9 [0] mnnvl.cc:71 NCCL WARN MNNVL (cliqueSize 8) is available but not working on this system."}},
    {"step-limit", {"srun: error: Unable to create step for job 7: Step limit reached for this job"}},
    {"controller-unreachable",
     {"srun: error: Unable to confirm allocation for job 7: Socket timed out on send/recv operation",
      "sbatch: error: Batch job submission failed: Unable to contact slurm controller (connect failure)"}},
    {"ranks-share-one-gpu",
     {"n1:7:9 [0] graph/topo.cc:1976 NCCL WARN Multiple ranks detected using the same GPU on this node"}},
    {"gpu-hardware-fault",
     {"n1:7:9 [0] NCCL WARN P2P is disabled between NVLINK connected GPUs 1 and 0. This should not be the case"}},
    {"task-count-mismatch",
     {"srun: Warning: can't honor --ntasks-per-node set to 2 which doesn't match requested tasks 8",
      "srun: warning: can't honor --ntasks-per-node set to 4 which doesn't match requested tasks 1"}},
    {"ranks-share-one-gpu",
     {"ncclCommInitRank: invalid usage (run with NCCL_DEBUG=WARN for details): Duplicate GPU detected : rank 1 and "
      "rank 0",
      "a1:7:9 [0] init.cc:1160 NCCL WARN Multiple Ranks are using the same GPU/Partition."}},
    {"local-rank-exceeds-visible-gpus",
     {"a1: Invalid number of GPUs: 4 requested but only 1 were found.",
      "RuntimeError: device >= 0 && device < num_gpus INTERNAL ASSERT FAILED"}},
    {"gpu-missing",
     {"a1 drain gres/gpu count reported lower than configured (3 < 4)", "Reason=gres/gpu count too low (7 < 8)"}},
    {"mask-invalid",
     {"+ export CUDA_SET_VISIBLE_DEVICES=1", "RuntimeError: CUDA_VISIBLE_DEVICES is set to empty string"}},
    {"env-not-forwarded", {"bash: orted: command not found", "bash: line 1: prted: command not found"}},
    {"device-order-mismatch",
     {"WARNING Detected different devices in the system: A100, T4. Please set CUDA_DEVICE_ORDER=PCI_BUS_ID",
      "Please make sure to set `CUDA_DEVICE_ORDER=PCI_BUS_ID`"}},
    {"gpu-bind-unsatisfied",
     {"slurmstepd: error: Bind request 2 (gpu:map_gpu:2,3) does not specify any devices within the allocation",
      "slurmstepd: error: Not enough gpus to bind for gpus per task"}},
    {"cpu-binding-one-core",
     {"The runtime will be started with only one worker thread",
      "UserWarning: Our suggested max number of worker in current system is 1, which is smaller"}},
    {"cpu-bind-unsatisfied",
     {"srun: error: Application launch failed: Unable to layout tasks on given cpus",
      "A request was made to bind to that would result in binding more\nprocesses than cpus on a resource"}},

    {"ipc-cgroup-isolation",
     {"cudaIpcOpenMemHandle: invalid argument (CUDA error 1, cudaErrorInvalidValue)",
      "cuIpcOpenMemHandle(&ptr, handle, 1) = CUDA_ERROR_INVALID_VALUE",
      "halo.cu:88: cudaIpcOpenMemHandle failed with error 1",
      "cuMemImportFromShareableHandle: invalid device ordinal (CUDA error 101, CUDA_ERROR_INVALID_DEVICE)",
      "a1:7:9 [0] transport/p2p.cc:290 NCCL WARN Cuda failure 101 'invalid device ordinal'",
      "a1:7:9 [0] misc/nvmlwrap.cc:183 NCCL WARN nvmlDeviceGetHandleByPciBusId() failed: Not Found"}},
    {"ipc-namespace-isolation",
     {"cudaIpcOpenMemHandle: invalid device context (CUDA error 201, cudaErrorDeviceUninitialized)",
      "The call to cuIpcOpenMemHandle failed.\n  cuIpcOpenMemHandle return value:   201"}},
    {"managed-memory-ipc",
     {"cudaIpcGetMemHandle(&handle, field) returned cudaErrorInvalidValue", "cuIpcGetMemHandle return value: 1"}},
    {"peer-access-unsupported",
     {"cudaIpcOpenMemHandle: peer access is not supported between these two devices",
      "Cuda driver error 217 in halo.h"}},
    {"p2p-acs-iommu",
     {"nvidia 0000:41:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x001a address=0xf0139000]",
      "DMAR: [DMA Write] Request device [3b:00.0] fault addr c6139000"}},
    {"mig-limits",
     {"  MIG 3g.20gb Device 0: (UUID: MIG-5c89)\nCUDA error: invalid device ordinal",
      "error: peer access is not supported in MIG mode"}},

    {"pmi-mismatch",
     {"The application appears to have been direct launched using \"srun\",\n*** An error occurred in MPI_Init",
      "[a1:77] OPAL ERROR: Unreachable in file pmix3x_client.c at line 111",
      "Fatal error in PMPI_Init: Other MPI error\nMPIR_pmi_init(96): PMI2_Job_GetId returned 14",
      "MPI startup(): PMI server not found. Please set I_MPI_PMI_LIBRARY",
      "srun: error: cannot find mpi plugin for mpi/pmix"}},
    {"mpi-not-gpu-aware",
     {"[a1:77] Read -1, expected 4096, errno = 14", "process_vm_readv: Bad address",
      "PETSC ERROR: PETSc is configured with GPU support, but your MPI is not GPU-aware."}},
    {"gtl-not-linked",
     {"Abort(-1): GPU_SUPPORT_ENABLED is requested, but GTL library is not linked", "3: GTL library is not linked"}},
    {"ucx-cuda-transport-config",
     {"proto_reconfig.c:45 Fatal: cannot find remote protocol for: tagged message from cuda/GPU0",
      "[a1:77 :0] ucp_context.c:1137 UCX  WARN  transport 'cuda_copy' is not available, please use one or more of: mm, "
      "tcp"}},
    {"no-cuda-context",
     {"cuda_copy_ep.c:80 UCX  ERROR cuMemcpyAsync() failed: invalid device context",
      "(GTL DEBUG: 2) cuPointerGetAttribute: CUDA_ERROR_INVALID_CONTEXT"}},
    {"session-folder-failed",
     {"A call to mkdir was unable to create the desired directory:", "  orte_session_dir failed"}},
    {"not-enough-slots",
     {"There are not enough slots available in the system to satisfy the 3",
      "All nodes which are allocated for this job are already filled."}},
    {"mpi-broken",
     {"At least one pair of MPI processes are unable to reach each other for",
      "Fatal error in PMPI_Init: Other MPI error\nopen_fabric(1559): OFI fi_getinfo() failed"}},

    {"mps-daemon-unreachable",
     {"cuInit failed: 805", "CUDA_ERROR_MPS_CONNECTION_FAILED", "Cannot find MPS control daemon process"}},
    {"mps-server-failed",
     {"code=807(cudaErrorMpsServerNotReady)",
      "[Control 7] Starting new server 9 for user 5\n[Control 7] Server 9 exited with status 1"}},
    {"mps-client-limit",
     {"CUDA error: the hardware resources required to create MPS client have been exhausted",
      "cudaSetDevice returned 809"}},
    {"mps-profiler-conflict",
     {"==ERROR== Profiling is not supported with Multi-Process Service enabled",
      "pat[FATAL]: CUPTI tracing is incompatible with MPS"}},

    {"nccl-socket-interface",
     {"a1:7:9 [0] bootstrap.cc:45 NCCL WARN Bootstrap : no socket interface found",
      "NCCL WARN socketPollConnect: Connect to 192.0.2.7<4100> returned 113(No route to host)",
      "NCCL INFO Bootstrap : Using lo:127.0.0.1<0>\nNCCL WARN socketStartConnect: Connect failed : Connection "
      "refused"}},
    {"nccl-net-plugin-missing",
     {"NCCL WARN Error: network OFI not found.", "NCCL WARN Failed to initialize any NET plugin"}},
    {"ib-fabric-config",
     {"NCCL WARN NET/IB: Got completion from peer 192.0.2.7<4100> with status=12 opcode=0 len=0 vendor err 129",
      "ib_mlx5_log.c:171  Transport retry count exceeded on mlx5_0:1/IB",
      "NCCL WARN Call to ibv_modify_qp failed with 110 Connection timed out"}},
    {"gpudirect-rdma-off",
     {"NCCL INFO GPU Direct RDMA Disabled for GPU 7000 / HCA 1 (distance 7 > 4)",
      "NCCL WARN Call to ibv_reg_mr failed with error Bad address"}},
    {"memlock-limit",
     {"NCCL WARN Call to ibv_create_cq failed with error Cannot allocate memory",
      "UCX  ERROR ibv_reg_mr(length=37748736) failed: Cannot allocate memory. Please set max locked memory (ulimit -l) "
      "to 'unlimited'"}},
    {"shm-too-small",
     {"NCCL WARN Call to posix_fallocate failed : No space left on device",
      "ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm)."}},

    {"driver-too-old",
     {"The NVIDIA driver on your system is too old (found version 11040).",
      "the provided PTX was compiled with an unsupported toolchain."}},
    {"driver-compat-mismatch",
     {"Failed to initialize NVML: Driver/library version mismatch",
      "Error 804: forward compatibility was attempted on non supported HW"}},
    {"gpu-arch-mismatch",
     {"Kernel launch failed: CUDA error #209", "Error loading CUDA module: CUDA_ERROR_NO_BINARY_FOR_GPU",
      "cudaMemcpyToSymbol: invalid device function"}},
    {"cpu-arch-mismatch",
     {"Fatal glibc error: CPU does not support x86-64-v3", "slurmstepd: error: execve(): ./md: Exec format error"}},
    {"exclusive-mode-busy",
     {"compute_mode: Exclusive_Process\ncudaSetDevice: cudaErrorDevicesUnavailable",
      "cuCtxCreate: CUDA_ERROR_CONTEXT_ALREADY_IN_USE"}},
    {"fabric-manager",
     {"cudaGetDeviceCount returned 802", "failed call to cuInit: CUDA_ERROR_SYSTEM_NOT_READY",
      "NCCL WARN Failed to bind NVLink SHARP (NVLS) Multicast memory"}},
    {"gpu-hardware-fault",
     {"CUDA error: uncorrectable ECC error encountered", "NVRM: Xid (PCI:0000:3b:00): 48, pid=77, Ch 00000010",
      "Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error"}},
    {"hugepages",
     {"libhugetlbfs [a1:77]: WARNING: Unable to verify address range 0x1000 - 0x8000.",
      "libhugetlbfs [a1:77]: WARNING: New heap segment map at 0x10000 failed\nsrun: error: a1: task 0: Bus error"}},
    {"library-path",
     {"cudaGetDeviceCount: CUDA driver is a stub library",
      "./md: /lib64/libstdc++.so.6: version `GLIBCXX_3.4.29' not found (required by ./md)",
      "ImportError: libcudnn.so.9: cannot open shared object file: No such file or directory"}},
    {"host-oom",
     {"slurmstepd: error: Detected 2 oom-kill event(s) in step 7.0 cgroup.",
      "srun: error: cuda07: task 3: Out Of Memory", "terminate called after throwing an instance of 'std::bad_alloc'"}},
    {"gpu-oom",
     {"cudaMalloc: out of memory (CUDA error 2, cudaErrorMemoryAllocation)",
      "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.",
      "XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 1024 bytes.",
      "include/alloc.h:228 NCCL WARN Cuda failure 2 'out of memory'"}},

    {"invalid-gres",
     {"sbatch: error: Invalid generic resource (gres) specification",
      "srun: error: Step requested gres_per_task=gpu:2 is more than the job's gres_per_task=gpu:1"}},
    {"conflicting-slurm-options",
     {"sbatch: fatal: --mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.",
      "srun: fatal: cpus-per-task set by two different environment variables SLURM_CPUS_PER_TASK=2 != "
      "SLURM_TRES_PER_TASK=cpu:4"}},
    {"nested-step-inherits-settings", {"srun: error: unrecognized --cpu-bind argument \"corescores\""}},
    {"step-resources-busy",
     {"srun: error: Unable to create step for job 9: Requested nodes are busy",
      "srun: Job step creation temporarily disabled, retrying"}},
    {"time-limit",
     {"slurmstepd: error: *** STEP 9.0 ON a1 CANCELLED AT 2030-01-01T00:00:00 DUE TO TIME LIMIT ***\nsrun: error: a1: "
      "task 0: Terminated",
      "=>> PBS: job killed: walltime 3630 exceeded limit 3600"}},
    {"job-cancelled",
     {"slurmstepd: error: *** JOB 9 ON a1 CANCELLED AT 2030-01-01T00:00:00 ***",
      "slurmstepd: error: *** JOB 9 ON a1 CANCELLED AT 2030-01-01T00:00:00 DUE TO PREEMPTION ***"}},
    {"launch-failed",
     {"mpirun has detected an attempt to run as root.",
      "srun: error: task 0 launch failed: Slurmd could not execve job"}},
    {"wrong-result", {"# Out of bounds values : 12 FAILED"}},
    {"unkillable-rank",
     {"slurmstepd: error: *** STEP 9.0 STEPD TERMINATED ON a1 DUE TO JOB NOT ENDING WITH SIGNALS ***",
      "Reason=Kill task failed"}},

    {"harmless-openfabrics-warning",
     {"WARNING: There was an error initializing an OpenFabrics device.",
      "WARNING: No preset parameters were found for the device that Open MPI"}},
    {"harmless-nccl-plugin-probe",
     {"NCCL INFO NET/Plugin: Could not find: libnccl-net.so. Using internal network plugin.",
      "NCCL INFO TUNER/Plugin: Plugin load returned 2 : libnccl-tuner.so: cannot open shared object file"}},
    {"harmless-all-gpus-visible", {"Multiple GPUs are visible to each MPI rank"}},
    {"harmless-mps-start-up",
     {"[Control 7] User did not send valid credentials",
      "[Control 7] NEW CLIENT 9 from user 5: Server is not ready, push client to pending list"}},
    {"harmless-mpi-component-warning",
     {"[a1:77] The call to cuMemHostRegister(0x7f00, 4096, 0) failed: out of memory",
      "[a1][[9,1],0][btl_tcp_component.c:640:mca_btl_tcp_create] cannot read the link speed",
      "mca_base_component_repository_open: unable to open mca_mtl_psm2: libpsm2.so.2: cannot open shared object file "
      "(ignored)"}},
    {"harmless-peer-access-enabled",
     {"cudaDeviceEnablePeerAccess: peer access is already enabled", "cudaErrorPeerAccessAlreadyEnabled"}},
};

/// Logs that leave it open, by the candidate that is listed first.
const std::vector<LogWordings> open_logs = {
    {"uneven-gpus-under-mpirun", {"An attempt to launch a daemon failed.\nSlurm version Major: 0"}},
    {"local-rank-exceeds-visible-gpus",
     {"RuntimeError: CUDA error: invalid device ordinal", "cudaSetDevice failed with error 101"}},
    {"mask-invalid", {"cudaGetDeviceCount: invalid device ordinal (CUDA error 101, cudaErrorInvalidDevice)"}},
    {"no-gpu-in-step",
     {"Error initializing CUDA: CUDA_ERROR_NO_DEVICE (100)", "RuntimeError: No CUDA GPUs are available"}},
    {"ipc-cgroup-isolation",
     {"The call to cuIpcOpenMemHandle failed.", "a1: Test NCCL failure all_reduce.cu:44 'unhandled cuda error'"}},
    {"pmi-mismatch", {"*** An error occurred in MPI_Init_thread"}},
    {"driver-too-old",
     {"cudaGetDeviceCount: CUDA driver version is insufficient for CUDA runtime version (CUDA error 35, "
      "cudaErrorInsufficientDriver)",
      "RuntimeError: Found no NVIDIA driver on your system."}},
    {"exclusive-mode-busy", {"cudaSetDevice: CUDA-capable device(s) is/are busy or unavailable"}},
    {"library-path", {"md: error while loading shared libraries: libcufft.so.11: cannot open shared object file"}},
    {"nested-step-inherits-settings",
     {"srun: error: CPU binding outside of job step allocation, allocated CPUs are: 0x0F.",
      "srun: error: Application launch failed: Unable to satisfy cpu bind request"}},
    {"step-exceeds-allocation",
     {"srun: error: Unable to create step for job 9: More processors requested than permitted",
      "srun: error: Unable to create step for job 9: Memory required by task is not available"}},
    {"program-not-found",
     {"slurmstepd: error: execve(): md: No such file or directory\nsrun: error: a1: task 0: Exited with exit code 2",
      "mpirun was unable to find the specified executable file, and therefore"}},
    {"hang",
     {"[Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9)\nSignal 6 (SIGABRT) received by PID "
      "77",
      "This thread has been waiting for 40s for rendezvous and may be stuck"}},
    {"crash",
     {"Segmentation fault (core dumped)", "Killed", "step 9\nAborted\n",
      "srun: error: a1: task 1: Exited with exit code 3", "CUDA error: an illegal memory access was encountered",
      "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES"}},
};

void expect_named_first(const std::vector<LogWordings>& table, bool decided) {
  for (const auto& [cause, logs] : table) {
    for (const auto& log : logs) {
      const auto findings = diagnose_log(log);
      EXPECT_FALSE(findings.empty()) << log;
      if (findings.empty()) continue;
      EXPECT_EQ(findings.front().cause, cause) << log;
      EXPECT_EQ(findings.front().confidence != Confidence::possible, decided) << log;
      EXPECT_EQ(findings.front().severity == Severity::note, cause.starts_with("harmless")) << log;
    }
  }
}

TEST(LogWordings, NameTheCauseFirstWhereTheLogSettlesIt) { expect_named_first(deciding_logs, true); }

TEST(LogWordings, ListTheUsualCauseFirstAsOnlyPossibleWhereTheLogDoesNot) { expect_named_first(open_logs, false); }

TEST(LogWordings, CoverEveryCauseThatHasASignature) {
  std::set<std::string_view> covered;
  for (const auto& row : deciding_logs) covered.insert(row.cause);
  for (const auto& row : open_logs) covered.insert(row.cause);
  for (const auto& cause : all_causes()) EXPECT_EQ(covered.contains(cause.id), !cause.signatures.empty()) << cause.id;
}

TEST(LogWordings, NearMissesGiveNothing) {
  for (const char* log : {
           "a1:7:9 [0] NCCL INFO Cuda failure 'CUDA driver version is insufficient for CUDA runtime version'",
           "a1:7:9 [0] NCCL INFO Call to connect returned Connection refused, retrying",
           "NCCL INFO GPU Direct RDMA Disabled for HCA 1\nNCCL INFO Channel 00 : 0 -> 1 via NET/IB/0/GDRDMA",
           "cuda_ipc_md.c:300 UCX  DEBUG cuIpcGetMemHandle failed: invalid argument",
           "UCX  WARN  transport 'ib' is not available, please use one or more of: cuda_copy, tcp",
           "Could not load dynamic library 'libnvinfer.so.7'; dlerror: libnvinfer.so.7: cannot open shared object file",
           "max CUDA error: 2.5e-07",
           "CUDA error 1000 times smaller",
           "cudaGetDeviceCount returned 2",
           "open: invalid argument",
           "| Volatile Uncorr. ECC | MIG M. |",
           "# Out of bounds values : 0 OK",
           "web server failed to start",
           "helper exited with code 0",
           "3 particles killed",
           "+ mpirun --mca btl_tcp_if_include ib0 ./md",
       }) {
    EXPECT_THAT(diagnose_log(log), testing::IsEmpty()) << log;
  }
}

}  // namespace
}  // namespace launchmatrix
