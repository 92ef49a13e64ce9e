#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "suites/device/pattern.hpp"
#include "suites/device/peer_group.hpp"

namespace launchmatrix {

/// Memory, or a mapping of a peer's memory.
using Buffer = std::unique_ptr<Word[], std::function<void(Word*)>>;

/// How memory is shared: by CUDA's IPC handles, or by the virtual-memory API's file descriptors.
enum class Sharing { handle, descriptor };

/// What a peer needs to open a buffer. The receiver must replace `descriptor` with its own copy.
struct Export {
  std::array<char, 64> handle{};
  int descriptor = -1;
  std::size_t bytes = 0;
};

struct SharedBuffer {
  Buffer memory;
  Export exported;  ///< valid while `memory` lives
};

/// The memory that one rank works in. Sizes count words. Work is queued in order, and errors are thrown as Failure.
class Device {
 public:
  virtual ~Device() = default;

  /// Whether this process is an MPS client, if the driver can tell.
  virtual std::optional<bool> mps() const = 0;
  virtual bool has_barriers() const { return false; }
  virtual bool can_share(Sharing sharing) const = 0;
  virtual std::size_t free_bytes() const = 0;

  virtual Buffer allocate(std::size_t words) = 0;
  /// Host memory that the device can copy at full speed, and can fill and verify.
  virtual Buffer allocate_pinned(std::size_t words) = 0;
  virtual SharedBuffer allocate_shared(std::size_t words, Sharing sharing) = 0;
  virtual Buffer open(const Export& exported, Sharing sharing) = 0;

  virtual void fill(Word* data, std::size_t words, const Pattern& pattern) = 0;
  /// Between any two kinds of memory.
  virtual void copy(Word* to, const Word* from, std::size_t words) = 0;
  /// Sums this rank's share of every peer's input into every peer's total. The caller synchronizes the peers.
  virtual void accumulate(const PeerGroup& group, std::size_t words) = 0;
  /// Queues `count` sums, each with a barrier among the peers before and after. Needs `has_barriers`.
  virtual void accumulate_in_step(const PeerGroup& group, std::size_t words, int count);
  /// The cudaStream_t of the queue, for a library that adds work to it.
  virtual void* native_stream() const { return nullptr; }
  /// Queues `count` + 1 operations, and gives the seconds from the end of each to the end of the next.
  virtual std::vector<double> time_each(int count, const std::function<void(int)>& operation);

  /// Waits for the queued work.
  virtual void synchronize() = 0;
  /// Waits for all earlier work, including that of MPI and NCCL, so that none slows the next timing.
  virtual void settle() { synchronize(); }
  /// Waits, and gives the index of a word that differs from `pattern`, if any does.
  virtual std::optional<std::size_t> find_mismatch(const Word* data, std::size_t words, const Pattern& pattern) = 0;

  /// Throws a wrong-result Failure that names `what` unless `data` holds `pattern`.
  void verify(const Word* data, std::size_t words, const Pattern& pattern, const std::string& what);
};

}  // namespace launchmatrix
