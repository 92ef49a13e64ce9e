#include <fmt/format.h>

#include <map>
#include <stdexcept>

#include "results/causes/signature.hpp"

namespace launchmatrix {
namespace {

/// The runtime's name, the driver's name, and the texts of both in current and older releases.
const std::map<int, std::string_view>& cuda_error_wordings() {
  static const std::map<int, std::string_view> wordings = {
      {1, "cudaErrorInvalidValue | CUDA_ERROR_INVALID_VALUE | invalid argument"},
      {2, "cudaErrorMemoryAllocation | CUDA_ERROR_OUT_OF_MEMORY | out of memory"},
      {34, "cudaErrorStubLibrary | CUDA_ERROR_STUB_LIBRARY | driver is a stub library"},
      {35, "cudaErrorInsufficientDriver | driver version is insufficient"},
      {36, "cudaErrorCallRequiresNewerDriver | API call is not supported in the installed CUDA driver"},
      {46, "cudaErrorDevicesUnavailable | CUDA_ERROR_DEVICE_UNAVAILABLE | are busy or unavailable"},
      {98, "cudaErrorInvalidDeviceFunction | invalid device function"},
      {100, "cudaErrorNoDevice | CUDA_ERROR_NO_DEVICE | no CUDA-capable device"},
      {101, "cudaErrorInvalidDevice> | CUDA_ERROR_INVALID_DEVICE> | invalid device ordinal"},
      {201, "cudaErrorDeviceUninitialized | CUDA_ERROR_INVALID_CONTEXT | invalid device context"},
      {209, "cudaErrorNoKernelImageForDevice | CUDA_ERROR_NO_BINARY_FOR_GPU | no kernel image is available"},
      {214, "cudaErrorECCUncorrectable | CUDA_ERROR_ECC_UNCORRECTABLE | uncorrectable ECC error encountered"},
      {216, "cudaErrorDeviceAlreadyInUse | CUDA_ERROR_CONTEXT_ALREADY_IN_USE | exclusive-thread device already in use"},
      {217,
       "cudaErrorPeerAccessUnsupported | CUDA_ERROR_PEER_ACCESS_UNSUPPORTED | peer access is not supported between "
       "these"},
      {220, "cudaErrorNvlinkUncorrectable | CUDA_ERROR_NVLINK_UNCORRECTABLE | uncorrectable NVLink error"},
      {222, "cudaErrorUnsupportedPtxVersion | CUDA_ERROR_UNSUPPORTED_PTX_VERSION | with an unsupported toolchain"},
      {700, "cudaErrorIllegalAddress | CUDA_ERROR_ILLEGAL_ADDRESS | an illegal memory access was encountered"},
      {704,
       "cudaErrorPeerAccessAlreadyEnabled | CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED | peer access is already enabled"},
      {710, "cudaErrorAssert | CUDA_ERROR_ASSERT | device-side assert triggered"},
      {719, "cudaErrorLaunchFailure | CUDA_ERROR_LAUNCH_FAILED | unspecified launch failure"},
      {802, "cudaErrorSystemNotReady | CUDA_ERROR_SYSTEM_NOT_READY | system not yet initialized"},
      {803,
       "cudaErrorSystemDriverMismatch | CUDA_ERROR_SYSTEM_DRIVER_MISMATCH | system has unsupported display driver"},
      {804,
       "cudaErrorCompatNotSupportedOnDevice | CUDA_ERROR_COMPAT_NOT_SUPPORTED | forward compatibility was attempted"},
      {805, "cudaErrorMpsConnectionFailed | CUDA_ERROR_MPS_CONNECTION_FAILED | MPS client failed to connect"},
      {806, "cudaErrorMpsRpcFailure | CUDA_ERROR_MPS_RPC_FAILURE | remote procedural call between the MPS"},
      {807, "cudaErrorMpsServerNotReady | CUDA_ERROR_MPS_SERVER_NOT_READY | MPS server is not ready to accept"},
      {808, "cudaErrorMpsMaxClientsReached | CUDA_ERROR_MPS_MAX_CLIENTS_REACHED | required to create MPS client"},
      {809,
       "cudaErrorMpsMaxConnectionsReached | CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED | required to support device "
       "connections"},
      {999, "cudaErrorUnknown | CUDA_ERROR_UNKNOWN | CUDA unknown error | CUDA error: unknown error"},
  };
  return wordings;
}

Strings cuda_error_terms(int code, std::string_view wordings) {
  Strings terms = split(wordings, '|');
  for (const auto* lead : {"cuda error", "cuda error code", "cuda failure", "cuda runtime error", "cuda driver error",
                           "cudaError", "cudaError_t", "CUresult"}) {
    terms.push_back(fmt::format("{} {}", lead, code));
  }
  Strings calls = {"IpcOpenMemHandle", "IpcGetMemHandle"};
  // After these calls a small number is as likely to be a count of devices.
  if (code > 16) append(calls, {"cuInit", "cudaGetDeviceCount", "cudaSetDevice"});
  for (const auto& call : calls) {
    for (const auto* verb : {"returned", "returned error", "return value", "error", "failed", "failed with",
                             "failed with error", "failed with code", "failed with error code"}) {
      terms.push_back(fmt::format("{} {} {}", call, verb, code));
    }
  }
  return terms;
}

const std::map<std::string_view, std::string_view>& shared_phrases() {
  static const std::map<std::string_view, std::string_view> phrases = {
      {"failed", "failed | failure | <error | fatal | <invalid> | not permitted"},
      {"falls-back", "warning | falling back | fall back | fallback | disabling | turning off"},

      {"first-cuda-call", "cuInit | cudaGetDeviceCount"},
      {"no-gpu",
       "you might not have a CUDA gpu | no CUDA GPUs are available | no CUDA devices found | no CUDA device found | no "
       "CUDA-enabled device | "
       "no GPUs found | no visible GPU devices | no supported GPU backend found | no devices were found | "
       "no GPU is detected | no GPU was detected | no compatible GPUs were detected | no GPU devices found"},
      {"no-driver",
       "found no NVIDIA driver | couldn't communicate with the NVIDIA driver | driver not loaded | "
       "libcuda.so.1: cannot open shared | NVIDIA driver was not detected"},
      {"mig-device", "MIG 1g | MIG 2g | MIG 3g | MIG 4g | MIG 7g | UUID: MIG | CUDA_VISIBLE_DEVICES=MIG"},
      {"hardware-xid",
       "00): 48, pid | 00): 63, pid | 00): 64, pid | 00): 74, pid | 00): 79, pid | 00): 94, pid | 00): 95, pid | "
       "00): 119, pid | 00): 120, pid | <fatal XC0 | <fatal XC1 | "
       "double bit | <DBE> | uncorrectable | uncontained | <contained> | row remapper | NVLink: fatal | "
       "page retirement | waiting for RPC response | GSP RPC timeout"},
      {"ipc-open", "IpcOpenMemHandle | failed to open ipc mem handle"},
      {"mps-log", "nvidia-cuda-mps | nvidia-mps | MPS server | MPS control | control daemon | starting new server"},

      {"nccl-p2p", "transport/p2p.cc | p2p.cu | failed to open CUDA IPC handle"},
      {"nccl-cuda", "ncclUnhandledCudaError | unhandled cuda error | NCCL WARN Cuda failure"},
      {"nccl-duplicate",
       "duplicate GPU detected | multiple ranks are using the same GPU | multiple ranks detected using the same GPU"},
      {"nccl-system", "ncclInternalError | ncclSystemError | unhandled system error"},
      {"nccl-usage",
       "ncclInvalidUsage | invalid usage (run with | invalid usage, NCCL | ncclCommInitRank: invalid usage"},
      {"nccl-connect",
       "socketStartConnect | socketPollConnect | WARN Call to connect | WARN Net : Connect to | "
       "WARN Connect to | ncclSocketConnect"},
      {"connect-failed",
       "connection refused | connection timed out | no route to host | network is unreachable | "
       "software caused connection abort"},
      {"unroutable-interface",
       "using interface lo> | using lo> | using [0]lo> | docker0 | virbr0 | 172.17.0.1 | 172.17.0.2"},
      {"collective-timeout",
       "collective operation timeout | timed out initializing process group | "
       "NCCL operations have failed or timed out | watchdog got stuck | Test timeout | "
       "for rendezvous and may be stuck | store based barrier on rank | wait timeout after"},
      {"peer-lost",
       "connection closed by remote peer | connection reset by peer | connection closed by peer | "
       "remote process exited | ncclRemoteError"},

      {"ib-completion", "got completion with error | got completion from peer"},
      {"ib-protection", "with error 4 | status=4 | with error 10 | status=10 | LOC_PROT_ERR | REM_ACCESS_ERR"},
      {"ib-flushed", "with error 5 | status=5 | WR_FLUSH_ERR"},
      {"verbs-allocation", "ibv_reg_mr | ibv_create_cq | ibv_create_qp | ibv_create_srq | mlx5dv_devx_umem_reg"},
      {"mpi-init-failed",
       "error occurred in MPI_Init | fatal error in MPI_Init | fatal error in PMPI_Init | "
       "fatal error in internal_Init | MPI_INIT failed for some reason | orte_init failed"},

      {"bad-gres", "invalid generic resource | invalid trackable resource | invalid gres specification"},
      {"step-too-large",
       "more processors requested than permitted | memory required by task is not available | "
       "nodes asked for"},
      {"cpu-bind-refused", "unable to satisfy cpu bind request | CPU binding outside of job step allocation"},
      {"missing-library", "error while loading shared libraries"},
      {"optional-library", "dlerror | libnccl-net | libnccl-tuner | libnccl-profiler | LD_PRELOAD | warn | ignored"},
      {"missing-program",
       "error: execve() | unable to find the specified executable | could not access or execute | "
       "execvp error on file"},

      {"shell-report", "srun: error | slurm_script: line | sh: line"},
      {"segfault", "segmentation fault | SIGSEGV | signal 11 | segfault at | segmentation violation | exit code 139"},
      {"bus-error", "<bus error | SIGBUS | signal 7"},
      {"illegal-instruction", "illegal instruction | SIGILL | signal 4 | exit code 132"},
      {"aborted",
       "^aborted$ | SIGABRT | signal 6 | aborted (core dumped) | signal: aborted | MPI_ABORT was invoked | "
       "application called MPI_Abort | terminate called | floating point exception | SIGFPE | "
       "exited on signal | died from signal | bad termination of one of your"},
      {"killed", "^killed$ | SIGKILL | signal 9 | exit code 137 | exitcode: -9"},
      {"exited",
       "exited with exit code | exited with non-zero status | exited with code | ChildFailedError | "
       "Traceback (most recent call last) | fatal error in MPI | fatal error in PMPI | error occurred in MPI"},
  };
  return phrases;
}

}  // namespace

Strings phrase_terms(std::string_view name) {
  if (const auto phrase = shared_phrases().find(name); phrase != shared_phrases().end()) {
    return split(phrase->second, '|');
  }
  for (const auto& [code, wordings] : cuda_error_wordings()) {
    if (name == fmt::format("cuda{}", code)) return cuda_error_terms(code, wordings);
  }
  throw std::logic_error(fmt::format("@{} is not a phrase", name));
}

}  // namespace launchmatrix
