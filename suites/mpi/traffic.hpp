#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "suites/device/pattern.hpp"

namespace launchmatrix {

/// One rank's part in one phase of point-to-point traffic.
struct Partner {
  int rank = -1;       ///< -1 if idle in this phase
  bool leads = false;  ///< sends first
};

/// The partner of `rank` in each phase, given the ranks of every node. Within a node, neighbouring ranks pair up;
/// across nodes, equal local ranks of neighbouring nodes do. A rank that is left over pairs with the first of its group
/// in a second phase. All ranks get the same number of phases.
std::vector<Partner> partners_of(int rank, const std::vector<std::vector<int>>& nodes, bool across_nodes);

/// The two buffers of one rank, and the words to move.
struct Messages {
  const Word* send;
  Word* receive;
  std::size_t words;
};

/// Whether the MPI library reports support for GPU buffers; nothing if it has no reliable query.
std::optional<bool> mpi_claims_gpu_support();

void send_and_receive(const Messages& messages, int to, int from);

// Each runs `count` operations and returns the seconds for one, as the OSU benchmarks define it.

/// Half a round trip.
double time_latency(const Messages& messages, const Partner& partner, int count);
/// One message of a window of non-blocking sends, which the receiver acknowledges.
double time_bandwidth(const Messages& messages, const Partner& partner, int count);
/// One message each way, with such a window in both directions at once.
double time_bidirectional(const Messages& messages, const Partner& partner, int count);
/// One sum of 32-bit integers over all ranks, with an untimed barrier before the next.
double time_allreduce(const Messages& messages, int count);

inline constexpr std::size_t max_window = 64;

/// The messages in a window: 64, as in OSU's benchmarks, whose sizes end at 4 MiB. Of larger ones it takes as many as
/// make up the same 256 MiB, and at least two.
inline int window_for(std::size_t words) {
  constexpr std::size_t max_window_words = (std::size_t{256} << 20U) / sizeof(Word);
  return static_cast<int>(std::clamp<std::size_t>(max_window_words / words, 2, max_window));
}

}  // namespace launchmatrix
