// A stand-in for NCCL, for floats in host memory, over MPI. It logs what the simulated machine's "nccl" says:
//
// - "start": the lines of ncclCommInitRank
// - "within" and "between": the transports within and between nodes
// - "mnnvl": the transport between nodes unless NCCL_MNNVL_ENABLE is 0
// - "duplicate": the warning for two ranks on one GPU
// - "error": a warning with which ncclCommInitRank fails between nodes
#include <mpi.h>
#include <nccl.h>

#include <cstring>
#include <set>
#include <utility>

#include "support/environment.hpp"
#include "support/text.hpp"
#include "tests/workers/simulated_gpus.hpp"
#include "tests/workers/simulated_machine.hpp"

struct ncclComm {  // NOLINT(readability-identifier-naming)
  std::vector<MPI_Request> requests;
};

namespace {

using namespace launchmatrix;

ncclComm& only_communicator() {
  static ncclComm communicator;
  return communicator;
}

void log_line(const std::string& text) {
  std::ofstream(current_environment().at("NCCL_DEBUG_FILE"), std::ios::app)
      << host_name() << ":1:1 [0] " << text << '\n';
}

std::vector<std::size_t> hashes_of_all(const std::string& own) {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<std::size_t> all(ranks);
  const auto hash = std::hash<std::string>()(own);
  MPI_Allgather(&hash, sizeof hash, MPI_BYTE, all.data(), sizeof hash, MPI_BYTE, MPI_COMM_WORLD);
  return all;
}

/// The real NCCL takes a part that is not a multiple of 16 bytes, and is slower with it. This one fails.
ncclResult_t if_aligned(std::size_t count) {
  return count * sizeof(float) % 16 == 0 ? ncclSuccess : ncclInvalidArgument;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
ncclResult_t ncclGetUniqueId(ncclUniqueId* /*id*/) { return ncclSuccess; }
ncclResult_t ncclCommDestroy(ncclComm_t /*communicator*/) { return ncclSuccess; }
ncclResult_t ncclCommAbort(ncclComm_t /*communicator*/) { return ncclSuccess; }
const char* ncclGetLastError(ncclComm_t /*communicator*/) { return ""; }
const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclInvalidUsage ? "invalid usage (run with NCCL_DEBUG=WARN for details)" : "unhandled system error";
}

ncclResult_t ncclCommInitRank(ncclComm_t* communicator, int ranks, ncclUniqueId /*id*/, int rank) {
  const auto& nccl = machine()["nccl"];
  const auto environment = current_environment();
  const auto host = lookup(environment, "NCCL_HOSTID").value_or(host_name());
  const auto hosts = hashes_of_all(host);
  const auto gpus = hashes_of_all(host + std::to_string(machine()["mig"] ? 0 : opened_gpu()));
  if (std::ssize(std::set(gpus.begin(), gpus.end())) < ranks) {
    log_line("init.cc:1 NCCL WARN " + nccl["duplicate"].get<std::string>());
    return ncclInvalidUsage;
  }
  const bool has_neighbour = std::ranges::count(hosts, hosts[rank]) > 1;
  const bool has_remote = std::ranges::count(hosts, hosts[rank]) < ranks;
  const bool uses_mnnvl = nccl.contains("mnnvl") && lookup(environment, "NCCL_MNNVL_ENABLE") != "0";
  if (has_remote && uses_mnnvl && nccl.contains("error")) {
    log_line("mnnvl.cc:1 NCCL WARN " + nccl["error"].get<std::string>());
    return ncclSystemError;
  }
  for (const std::string line : nccl["start"]) log_line("NCCL INFO " + line);
  const auto channel = [](const std::string& transport) {
    log_line("NCCL INFO Channel 00/0 : 0[0] -> 1[1] via " + transport);
  };
  if (has_neighbour) channel(nccl["within"]);
  if (has_remote) channel(nccl[uses_mnnvl ? "mnnvl" : "between"]);
  *communicator = &only_communicator();
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* in, void* out, size_t count, ncclDataType_t /*type*/, ncclRedOp_t /*op*/,
                           ncclComm_t /*communicator*/, cudaStream_t /*stream*/) {
  MPI_Allreduce(in, out, static_cast<int>(count), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  return ncclSuccess;
}

ncclResult_t ncclBroadcast(const void* in, void* out, size_t count, ncclDataType_t /*type*/, int root,
                           ncclComm_t /*communicator*/, cudaStream_t /*stream*/) {
  std::memcpy(out, in, count * sizeof(float));
  MPI_Bcast(out, static_cast<int>(count), MPI_FLOAT, root, MPI_COMM_WORLD);
  return ncclSuccess;
}

ncclResult_t ncclAllGather(const void* in, void* out, size_t count, ncclDataType_t /*type*/,
                           ncclComm_t /*communicator*/, cudaStream_t /*stream*/) {
  MPI_Allgather(in, static_cast<int>(count), MPI_FLOAT, out, static_cast<int>(count), MPI_FLOAT, MPI_COMM_WORLD);
  return if_aligned(count);
}

ncclResult_t ncclReduceScatter(const void* in, void* out, size_t count, ncclDataType_t /*type*/, ncclRedOp_t /*op*/,
                               ncclComm_t /*communicator*/, cudaStream_t /*stream*/) {
  MPI_Reduce_scatter_block(in, out, static_cast<int>(count), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  return if_aligned(count);
}

ncclResult_t ncclSend(const void* in, size_t count, ncclDataType_t /*type*/, int peer, ncclComm_t communicator,
                      cudaStream_t /*stream*/) {
  MPI_Isend(in, static_cast<int>(count), MPI_FLOAT, peer, 0, MPI_COMM_WORLD, &communicator->requests.emplace_back());
  return if_aligned(count);
}

ncclResult_t ncclRecv(void* out, size_t count, ncclDataType_t /*type*/, int peer, ncclComm_t communicator,
                      cudaStream_t /*stream*/) {
  MPI_Irecv(out, static_cast<int>(count), MPI_FLOAT, peer, 0, MPI_COMM_WORLD, &communicator->requests.emplace_back());
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() { return ncclSuccess; }

ncclResult_t ncclGroupEnd() {
  for (auto& request : std::exchange(only_communicator().requests, {})) MPI_Wait(&request, MPI_STATUS_IGNORE);
  return ncclSuccess;
}
// NOLINTEND(readability-identifier-naming)
