#include "suites/mpi/traffic.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>

#include "suites/worker/world.hpp"

namespace launchmatrix {
namespace {

constexpr int data_tag = 1;
constexpr int reply_tag = 2;
using Window = std::vector<MPI_Request>;

int length_of(const Messages& messages) { return static_cast<int>(messages.words); }

void post_sends(const Messages& messages, int to, Window& window) {
  for (auto& request : window)
    MPI_Isend(messages.send, length_of(messages), MPI_UINT64_T, to, data_tag, MPI_COMM_WORLD, &request);
}

void post_receives(const Messages& messages, int from, Window& window) {
  for (auto& request : window)
    MPI_Irecv(messages.receive, length_of(messages), MPI_UINT64_T, from, data_tag, MPI_COMM_WORLD, &request);
}

void wait_for_window(Window& window) {
  std::array<MPI_Status, max_window> statuses;
  MPI_Waitall(static_cast<int>(window.size()), window.data(), statuses.data());
}

template <class Operation>
double seconds_each(int count, const Operation& operation) {
  const auto start = Clock::now();
  for (int i = 0; i < count; ++i) operation();
  return seconds_since(start) / count;
}

}  // namespace

std::optional<bool> mpi_claims_gpu_support() {
  // Vendors' builds of MPICH add GPU support that this query does not know of.
  const auto library = World::library();
  if (!library.starts_with("Open MPI") && !library.starts_with("MPICH")) return std::nullopt;
  const auto query = reinterpret_cast<int (*)()>(::dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  if (query == nullptr) return std::nullopt;
  return query() != 0;
}

void send_and_receive(const Messages& messages, int to, int from) {
  MPI_Sendrecv(messages.send, length_of(messages), MPI_UINT64_T, to, data_tag, messages.receive, length_of(messages),
               MPI_UINT64_T, from, data_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

double time_latency(const Messages& messages, const Partner& partner, int count) {
  const auto send = [&] {
    MPI_Send(messages.send, length_of(messages), MPI_UINT64_T, partner.rank, data_tag, MPI_COMM_WORLD);
  };
  const auto round_trip = [&] {
    if (partner.leads) send();
    MPI_Recv(messages.receive, length_of(messages), MPI_UINT64_T, partner.rank, data_tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    if (!partner.leads) send();
  };
  return seconds_each(count, round_trip) / 2;
}

double time_bandwidth(const Messages& messages, const Partner& partner, int count) {
  Window window(window_for(messages.words));
  const auto lead = [&] {
    post_sends(messages, partner.rank, window);
    wait_for_window(window);
    MPI_Recv(messages.receive, 1, MPI_BYTE, partner.rank, reply_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  const auto follow = [&] {
    post_receives(messages, partner.rank, window);
    wait_for_window(window);
    MPI_Send(messages.send, 1, MPI_BYTE, partner.rank, reply_tag, MPI_COMM_WORLD);
  };
  return (partner.leads ? seconds_each(count, lead) : seconds_each(count, follow)) / window_for(messages.words);
}

double time_bidirectional(const Messages& messages, const Partner& partner, int count) {
  Window receives(window_for(messages.words));
  Window sends(window_for(messages.words));
  const auto exchange = [&] {
    post_receives(messages, partner.rank, receives);
    post_sends(messages, partner.rank, sends);
    wait_for_window(sends);
    wait_for_window(receives);
  };
  return seconds_each(count, exchange) / window_for(messages.words);
}

double time_allreduce(const Messages& messages, int count) {
  double seconds = 0;
  for (int i = 0; i < count; ++i) {
    seconds += seconds_each(1, [&] {
      MPI_Allreduce(messages.send, messages.receive, 2 * length_of(messages), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    });
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return seconds / count;
}

}  // namespace launchmatrix
