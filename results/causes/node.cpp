#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> node_causes() {
  using namespace signs;
  return {
      {.id = "driver-too-old",
       .symptom = "CUDA error 35, driver version is insufficient, or no driver is found.",
       .explanation = "The NVIDIA driver is absent, or older than the CUDA release that the program was built with.",
       .fix = "Build with a CUDA release no newer than the one that nvidia-smi prints, use the cuda-compat package, or "
              "have the driver updated. Containers need --nv or --gpus.",
       .check = "Compare the \"CUDA Version\" of `nvidia-smi` on a compute node with `nvcc --version`.",
       .signatures = {candidate(0, "@cuda35"), candidate(0, "@no-driver"),
                      likely(
                          "@cuda222 | @cuda36 | nvidia driver on your system is too old | unsatisfied condition: cuda"),
                      knock_on(candidate(2, "@nccl-cuda & !@cuda2 | @cuda700 | @cuda710 | @cuda719"))}},

      {.id = "driver-compat-mismatch",
       .symptom = "CUDA error 803 or 804, or nvidia-smi reports a version mismatch.",
       .explanation = "The libcuda that was loaded does not match the kernel's driver. A container's compat folder may "
                      "shadow it, or the driver was updated without a reboot.",
       .fix = "Take cuda/compat and any copied libcuda off LD_LIBRARY_PATH. After a driver update, the node needs a "
              "reboot.",
       .check = "Compare `cat /proc/driver/nvidia/version` with the libcuda that `LD_DEBUG=libs PROGRAM` loads.",
       .signatures = {certain("@cuda803 | @cuda804 | driver/library version mismatch | nvrm: api mismatch | does not "
                              "match dso version"),
                      candidate(1, "@cuda999")}},

      {.id = "gpu-arch-mismatch",
       .symptom = "CUDA error 209, no kernel image, often on only some kinds of node.",
       .explanation = "The program holds no code for this GPU's architecture.",
       .fix = "Rebuild for every GPU in use, as in -DCMAKE_CUDA_ARCHITECTURES=\"70;80;90\", or ask for a GPU type that "
              "it was built for.",
       .check = "Compare `cuobjdump --list-elf PROGRAM` with `nvidia-smi --query-gpu=compute_cap --format=csv`.",
       .signatures =
           {certain("@cuda209"),
            likely("@cuda98 | is not compatible with the current pytorch installation | cublas_status_arch_mismatch"),
            likely("compiled for | does not include support for & compute capability | architecture & not supported | "
                   "does not include support | cannot run & gpu | cuda | kokkos")}},

      {.id = "cpu-arch-mismatch",
       .symptom = "The program dies of an illegal instruction (signal 4) on some nodes.",
       .explanation = "The program or one of its libraries was built for another CPU than this node's.",
       .fix = "Rebuild on the compute node or for the oldest CPU in use (-march=x86-64-v3, not -march=native), and "
              "load that node type's modules.",
       .check = "Compare `lscpu` on the node where it was built with `srun lscpu`.",
       .signatures =
           {likely(
                "please verify that both the operating system and the processor support | cpu does not support x86-64"),
            likely("cpu isa level is lower than required | exec format error | but these aren't available on your "
                   "machine"),
            knock_on(candidate(
                1, "@illegal-instruction & !<xid> | instruction was encountered | error_illegal_instruction"))}},

      {.id = "exclusive-mode-busy",
       .symptom = "CUDA error 46, device busy or unavailable, in all but the first process on a GPU.",
       .explanation = "The GPU's compute mode admits one process, or none, and this one was refused. Some libraries "
                      "open every visible GPU in every rank.",
       .fix = "Show each rank only its own GPU with CUDA_VISIBLE_DEVICES, share the GPU through MPS, or ask for the "
              "default compute mode.",
       .check = "`nvidia-smi --query-gpu=compute_mode --format=csv` prints Exclusive_Process or Prohibited.",
       .signatures = {candidate(0, "@cuda46"), likely("@cuda46 & ~exclusive_process | e. process"),
                      likely("@cuda216")}},

      {.id = "fabric-manager",
       .symptom = "CUDA error 802, system not yet initialized, or NVLink SHARP (NVLS) fails on an NVSwitch node.",
       .explanation =
           "Fabric Manager is not running, does not match the driver, or was restarted without resetting the GPUs.",
       .fix = "Administrators should start the nvidia-fabricmanager that matches the driver, after a GPU reset or "
              "reboot. NCCL_NVLS_ENABLE=0 works around failures of NVLS alone.",
       .check = "Run `systemctl status nvidia-fabricmanager` and `nvidia-smi -q | grep -A2 Fabric` on the node.",
       .signatures =
           {likely("@cuda802"), likely("nvls.cc & cuda failure & !@cuda2"), likely("failed to bind nvlink sharp"),
            likely("fabric manager | fabricmanager & failed to start | don't match with driver | is not running"),
            knock_on(candidate(1, "@nccl-cuda & !@cuda2 | @cuda700 | @cuda710 | @cuda719"))}},

      {.id = "gpu-hardware-fault",
       .symptom = "ECC or NVLink errors, an Xid in the kernel log, or a GPU that is lost.",
       .explanation = "The GPU or its link reported a hardware fault.",
       .fix = "Leave the node out with --exclude, and report it with the output of `nvidia-bug-report.sh`.",
       .check = "Run `dmesg | grep Xid` and `nvidia-smi -q -d ECC,ROW_REMAPPER` on the node.",
       .signatures = {likely("P2P is disabled between NVLINK connected GPUs"),
                      certain("@cuda214 | @cuda220 | fallen off the bus | gpu is lost | nvml_error_gpu_is_lost"),
                      likely("<xid> & nvrm & @hardware-xid"),
                      likely(
                          "unable to determine the device handle for gpu | gpu requires reset | rminitadapter failed"),
                      likely("invalid access of peer gpu memory over nvlink or a hardware error"),
                      candidate(1, "@cuda46"), candidate(0, "@cuda999"), likely("nv_err_reset_required"),
                      knock_on(candidate(1, "@cuda719")),
                      knock_on(candidate(3, "@nccl-cuda & !@cuda2 | @cuda700 | @cuda710 | @cuda719"))}},

      {.id = "hugepages",
       .symptom = "libhugetlbfs prints a warning, and then malloc aborts or the process crashes.",
       .explanation = "libhugetlbfs remapped the program's memory onto huge pages and broke it, or found none free. "
                      "Profilers and other preloaded libraries make this more likely.",
       .fix = "Unload the craype-hugepages module, relink, and unset the HUGETLB_* variables.",
       .check = "`ldd PROGRAM | grep hugetlbfs` and `env | grep HUGETLB` show whether it is in use.",
       .signatures = {likely("libhugetlbfs & unable to verify address range | <error> & !error while loading"),
                      likely("libhugetlbfs & warning & ~@segfault | @bus-error | @aborted | sysmalloc"),
                      warning(candidate(0, "libhugetlbfs & warning"))}},

      {.id = "library-path",
       .symptom = "The program stops at once because a shared library or symbol is missing.",
       .explanation = "A shared library was not found, or the wrong copy was, such as CUDA's link-time stub.",
       .fix = "Load the modules that the program was built with, or add the library's folder to LD_LIBRARY_PATH. Keep "
              "CUDA's stubs folder out of it.",
       .check = "`srun ldd PROGRAM` shows \"not found\" or an unexpected path.",
       .signatures = {candidate(0, "@missing-library"), likely("@cuda34 | symbol lookup error"),
                      likely("glibc | cxxabi & not found (required by"),
                      likely("importerror | oserror & undefined symbol | cannot open shared object file & !@falls-back "
                             "| @no-driver"),
                      knock_on(candidate(0, "cannot open shared object file & !@optional-library")),
                      candidate(1, "@cuda35"), candidate(2, "@no-driver")}},

      {.id = "host-oom",
       .symptom = "Slurm reports an oom-kill event, or a rank is killed without a message.",
       .explanation = "The job used more host memory than it was given.",
       .fix = "Raise --mem (--mem=0 takes the whole node), or run fewer ranks per node.",
       .check = "`sacct -j JOB -o JobID,State,MaxRSS,ReqMem` shows OUT_OF_MEMORY, or MaxRSS near the request.",
       .signatures =
           {certain(
                "oom-kill event | out of memory: killed process | out of memory: kill process | oom killer terminated"),
            certain(
                "oomkilled | have been oom killed | exceeded job memory limit | term_memlimit | invoked oom-killer"),
            certain("out of memory & srun: error & <task & !cuda error | cuda failure | cuda out of"),
            likely("exceeded memory limit | exceeded step memory limit | cgroup out-of-memory handler | pbs: job "
                   "killed: mem"),
            likely("std::bad_alloc | <memoryerror | arraymemoryerror | insufficient virtual memory & !cuda & !rmm & "
                   "!thrust"),
            likely("defaultcpuallocator & can't allocate memory | not enough memory"),
            likely("operating system error | oserror | fork & cannot allocate memory"), ending(candidate(1, "@killed")),
            ending(candidate(1, "<killed> & @shell-report"))}},

      {.id = "gpu-oom",
       .symptom = "CUDA error 2, out of memory.",
       .explanation =
           "The GPU's memory ran out. The problem is too large, or other ranks or jobs are using the same GPU.",
       .fix = "Use a smaller problem or more GPUs, and make sure that the ranks of a node do not all use device 0.",
       .check = "`nvidia-smi` while the job runs shows which processes hold the memory.",
       .signatures = {certain("cuda out of memory. tried to allocate"),
                      likely("@cuda2 & cuda | cumem | curesult | <gpu memory | kokkos & !hostalloc | mallochost | "
                             "hostregister | pinned | <ibv>"),
                      likely("resource_exhausted | resourceexhaustederror & out of memory | oom when allocating"),
                      likely("cupy.cuda.memory.outofmemoryerror | cublas_status_alloc_failed | failed to cuda calloc | "
                             "magma_err_device_alloc")}},
  };
}

}  // namespace launchmatrix
