#pragma once

#include <cstddef>

#include "suites/device/pattern.hpp"

namespace launchmatrix {

/// The shared buffers of a node's ranks. Each holds barrier flags, then an input, then a total.
struct PeerGroup {
  /// Flags for up to this many thread blocks, each with one flag per rank.
  static constexpr unsigned max_blocks = 32;

  /// Rounds up to 512 bytes, so that every part starts on a cache line.
  static std::size_t aligned(std::size_t words) { return (words + 63) / 64 * 64; }
  std::size_t input() const { return aligned(std::size_t{max_blocks} * static_cast<std::size_t>(ranks)); }
  std::size_t total() const { return input() + aligned(capacity); }
  std::size_t words() const { return total() + aligned(capacity); }

  /// The first word of `rank`'s share of a sum of `length` words. The share ends where that of `rank` + 1 starts.
  std::size_t share_start(int rank, std::size_t length) const {
    constexpr std::size_t min_length_for_aligned_shares = 4096;
    const std::size_t unit = length >= min_length_for_aligned_shares ? 64 : 2;
    const std::size_t start =
        (length + unit - 1) / unit * static_cast<std::size_t>(rank) / static_cast<std::size_t>(ranks) * unit;
    return start < length ? start : length;
  }

  int ranks = 1;
  int self = 0;
  std::size_t capacity = 0;        ///< the longest sum, in words
  Word* const* buffers = nullptr;  ///< one for each rank
  bool one_gpu = true;
};

}  // namespace launchmatrix
