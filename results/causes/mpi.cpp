#include "results/causes/areas.hpp"

namespace launchmatrix {

std::vector<Cause> mpi_causes() {
  using namespace signs;
  return {
      {.id = "pmi-mismatch",
       .symptom = "MPI_Init aborts under srun, or every process believes it is rank 0 of 1.",
       .explanation = "The launcher and the MPI library do not speak the same start-up protocol (PMI), so the ranks "
                      "cannot find each other.",
       .fix = "Use `srun --mpi=pmix` for Open MPI, --mpi=pmi2 for MPICH and Intel MPI, or the mpirun that came with "
              "the library that the program links.",
       .check = "Compare `srun --mpi=list` and `mpirun --version` with `ldd PROGRAM | grep -i mpi`.",
       .signatures =
           {certain("not built with slurm's pmi | no pmix server was reachable | singletons will be started"),
            likely("appears to have been direct launched | pmi server not found | no pmi support"),
            likely("opal error: unreachable | opal error: not initialized & pmix | ext2x_client | ext3x_client"),
            likely("pmi2_init | pmi_init | pmix_init | pmi2_job_getid | mpir_pmi_init & failed | returned -1 | "
                   "returned 1 | returned 14"),
            likely("pmii_singinit | kvsname=singinit | pmi_kvs_put returned -1 | pmi_kvs_get returned -1 | unsupported "
                   "pmi version"),
            knock_on(candidate(0,
                               "write_line error | pmiu_write error | pmix error: unpack | pmix error: unreachable | "
                               "pmix_err_unreach")),
            likely("cannot find mpi plugin | invalid mpi type | couldn't find the specified plugin name for mpi"),
            likely("cannot create mpi context | cannot create context for mpi | can not load pmix library | invalid "
                   "--mpi type"),
            likely("mpi/pmi2 & request not begin with | no value for key | invalid client request"),
            knock_on(candidate(0, "@mpi-init-failed")), knock_on(candidate(2, "@illegal-instruction & ~openfabrics"))}},

      {.id = "mpi-not-gpu-aware",
       .symptom = "MPI works on host buffers and segfaults, or reports a bad address, on device buffers.",
       .explanation = "MPI treated a device pointer as host memory. It was built without CUDA support, or the support "
                      "is switched off.",
       .fix = "Load a CUDA-aware MPI and switch it on: OMPI_MCA_opal_cuda_support=1 (Open MPI), "
              "MPICH_GPU_SUPPORT_ENABLED=1 (Cray), MV2_USE_CUDA=1 (MVAPICH2), I_MPI_OFFLOAD=1 (Intel).",
       .check = "`launchmatrix check --suites mpi -- LAUNCH` sends device buffers through the same launch.",
       .signatures = {likely("not cuda-aware | not gpu-aware | without cuda support | not compiled with cuda | not "
                             "built with cuda & mpi & !@falls-back"),
                      likely("doesn't have cuda-aware mpi support | no cuda-aware mpi support | gpu-aware mpi is not "
                             "available & !@falls-back"),
                      likely("process_vm_readv & bad address & !cma_ep.c"), likely("errno = 14 & read -1, expected"),
                      candidate(0, "process_vm_readv | process_vm_writev & bad address"),
                      knock_on(candidate(1, "@segfault")), knock_on(candidate(0, "cxil_map: write error")),
                      knock_on(candidate(
                          -1, "@segfault & ~invalid permissions & ~libmpi | libuct | libopen-pal | uct_ | ucp_tag")),
                      warning(likely(
                          "cuda-aware | gpu-aware & mpi & not detect | is disabled | turning off | not available"))}},

      {.id = "gtl-not-linked",
       .symptom = "Cray MPICH aborts in MPI_Init and names the GTL library.",
       .explanation =
           "MPICH_GPU_SUPPORT_ENABLED=1 is set, but the program is not linked with Cray's GPU transport library.",
       .fix = "Load craype-accel-nvidia80 (or 90) and relink, or link -lmpi_gtl_cuda. If the program passes no device "
              "buffers, set MPICH_GPU_SUPPORT_ENABLED=0.",
       .check = "`ldd PROGRAM | grep gtl` prints nothing.",
       .signatures = {certain("gtl library is not linked | gpu_support_enabled is requested, but")}},

      {.id = "ucx-cuda-transport-config",
       .symptom = "UCX finds no transport for device memory, or crashes copying it.",
       .explanation = "UCX has no CUDA transport to use: UCX_TLS leaves them out, or this UCX was built without them.",
       .fix = "Unset UCX_TLS, or add cuda_copy and cuda_ipc to it. If `ucx_info -d` lists neither, load a UCX built "
              "with CUDA.",
       .check = "Run `printenv UCX_TLS; ucx_info -d | grep -i cuda` on a GPU node.",
       .signatures =
           {likely("no copy across memory types transport"), likely("cannot find remote protocol for & cuda"),
            likely(
                "transport 'cuda | transports 'cuda | cuda_copy' are not | cuda_ipc' are not & <ucx> & not available"),
            likely("<ucx> & cuda & memory type & not supported | unsupported | can't pack | failed to pack"),
            candidate(1, "process_vm_readv | process_vm_writev & bad address"), knock_on(candidate(2, "@segfault"))}},

      {.id = "no-cuda-context",
       .symptom = "UCX or MPI reports error 201, invalid device context.",
       .explanation = "MPI touched device memory from a thread that has no current CUDA context.",
       .fix = "Call cudaSetDevice and then cudaFree(0) before MPI_Init, and in every thread that calls MPI.",
       .check = "The error goes away when the rank selects its device before MPI_Init.",
       .signatures =
           {likely("@cuda201 & <ucx> | gtl debug | cumemgetaddressrange | cupointer | cuctxgetdevice & !@ipc-open"),
            likely("cuda context & is not set | is not active | no active | no valid | no current | without a valid & "
                   "<ucx> | mpi"),
            likely("cuctxgetcurrent & failed | returned null"), candidate(0, "@cuda201")}},

      {.id = "not-enough-slots",
       .symptom = "mpirun refuses to start and counts slots.",
       .explanation = "mpirun counts fewer slots than the ranks it was asked to start. In a Slurm job, a slot is an "
                      "allocated task.",
       .fix = "Allocate as many tasks as mpirun starts (--ntasks-per-node), give hosts as NAME:SLOTS, or pass "
              "--oversubscribe.",
       .check = "Compare `echo $SLURM_TASKS_PER_NODE` with mpirun's -n.",
       .signatures = {certain("not enough slots available | nodes which are allocated for this job are already filled"),
                      likely("has requested more processes than the ppr | more processes than the ppr for")}},

      {.id = "mpi-broken",
       .symptom = "MPI fails even with host buffers.",
       .explanation = "MPI could not start or could not move host data, so the fault is in the MPI installation or its "
                      "network settings, not in the GPUs.",
       .fix = "Load one MPI module only, the one that the program was built with, and unset OMPI_MCA_*, UCX_* and FI_* "
              "variables that you do not need.",
       .check = "`launchmatrix run --host` tries MPI without GPUs.",
       .signatures = {knock_on(candidate(1, "@mpi-init-failed")),
                      knock_on(likely("pair of mpi processes are unable to reach each other | no components were able "
                                      "to be opened in the pml")),
                      knock_on(
                          likely("no active messages transport | ofi addrinfo() failed | ofi fi_getinfo() failed"))}},
  };
}

}  // namespace launchmatrix
