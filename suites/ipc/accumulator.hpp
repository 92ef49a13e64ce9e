#pragma once

#include "suites/ipc/peer_buffers.hpp"

namespace launchmatrix {

/// The peer accumulator of one node: every rank sums its share of all ranks' inputs into all ranks' totals.
class Accumulator {
 public:
  explicit Accumulator(Context& context) : context_(context), buffers_(context) {}

  /// Collective: allocates for sums of up to `capacity` words. Call `close` even if this throws Abandoned.
  void open(std::size_t capacity, Sharing sharing);
  void close() { buffers_.close(); }
  bool is_open() const { return buffers_.is_open(); }

  /// Whether the node's ranks run at the same time, and so can wait for each other inside kernels.
  bool concurrent() const { return concurrent_; }
  /// The bytes on the bus for each byte summed. In one GPU those are all reads and writes. Across GPUs they are one
  /// GPU's share of the links' traffic, as in NCCL's bus bandwidth.
  double traffic() const { return group_.one_gpu ? 2.0 * group_.ranks : 2.0 * (group_.ranks - 1) / group_.ranks; }
  Word* input() const { return buffers_.own() + group_.input(); }
  Word* result() const { return buffers_.own() + group_.total(); }

  /// Queues this rank's input for the round `seed`, and poisons its total.
  void prepare(std::size_t words, Word seed);
  /// Queues `count` sums. Collective on the node.
  void run(std::size_t words, int count);
  /// Throws unless the total is exact and the guard word after it is unchanged.
  void verify(std::size_t words, Word seed);

 private:
  Context& context_;
  PeerBuffers buffers_;
  PeerGroup group_;
  bool concurrent_ = false;
};

}  // namespace launchmatrix
