#pragma once

#include <limits>

#include "suites/device/device.hpp"
#include "suites/worker/failure.hpp"
#include "suites/worker/job_barrier.hpp"
#include "suites/worker/world.hpp"

namespace launchmatrix {

/// The time of a rank that has no part in an operation.
inline constexpr double no_part = std::numeric_limits<double>::quiet_NaN();

/// How to time one benchmark at one size. All ranks call the functions in the same order.
struct Measurement {
  /// Queues fresh inputs and poisons the outputs. Makes no MPI call.
  std::function<void()> prepare;
  /// Runs the given number of operations, and returns this rank's seconds per operation.
  std::function<double(int)> time;
  /// Verifies the output of the given number of operations. Makes no MPI call.
  std::function<void(int)> verify;
  /// Optional, for slow operations that run faster queued than alone: queues the given number of operations plus one,
  /// and returns the seconds between their ends.
  std::function<std::vector<double>(int)> time_each;
  int min_iterations = 1;
  int max_iterations = 100000;
  int parts = 1;       ///< an operation lasts this many times the time that is reported for it
  double payload = 1;  ///< bytes moved for the user, as a multiple of the size
  double traffic = 1;  ///< bytes on the bus, as a multiple of the size
  /// Whether samples may be interleaved with those of other sizes. False for a reduction, whose time depends on how far
  /// larger sizes have grown MPI's scratch heap.
  bool interleaves = false;
  /// Which groups of ranks get a timing of their own: none, each rank (with its `partner`, if any), or each node.
  enum class Independent { none, rank, node };
  Independent independent = Independent::none;
  int partner = -1;
  std::string skipped;
};

/// What every suite works with.
struct Context {
  World& world;
  Device& device;
  Recorder& recorder;
  const Workload& workload;
  const Rank& placement;
  bool uses_gpus;
  double call_timeout_s;
  JobBarrier& job_barrier;
  Word rounds = 0;

  /// A new seed. All ranks must call this equally often, so that their seeds agree.
  Word fresh_seed() { return scramble(++rounds); }
  /// Collective: an id for the GPU of each rank of this node. Ranks that share a GPU get the same id.
  std::vector<std::size_t> gpus_of_node() const;
  /// Collective: queues the inputs of `measurement`, and lets the device settle.
  void prepare(const Measurement& measurement) const;
  /// Collective: the largest size, in words, of which every rank can allocate `buffers` buffers. At least `least`.
  std::size_t capacity(std::size_t buffers, std::size_t least) const;
};

/// One suite in one rank. It sets itself up on first use, so that any check or benchmark can run alone.
class Suite {
 public:
  virtual ~Suite() = default;
  /// Runs one of `planned_checks`.
  virtual void check(const std::string& name) = 0;
  /// For one of `planned_series`.
  virtual Measurement measurement(const Series& series, std::size_t words) = 0;
  /// Collective clean-up, after the last benchmark or after Abandoned.
  virtual void close() {}
};

using SuiteFactory = std::function<std::unique_ptr<Suite>(Context&)>;

// CMake lists each function make_NAME_suite that a file suites/*/*_suite.cpp defines.
#define SUITE(name) std::unique_ptr<Suite> make_##name##_suite(Context& context);
#include "suites.inc"
#undef SUITE

/// A measurement that is skipped for lack of memory.
inline Measurement too_large() { return {.skipped = to_string(Skip::does_not_fit)}; }

/// Seconds per call of `count` calls that queue work, including one wait at the end.
template <class Operation>
double time_queued(Device& device, int count, const Operation& operation) {
  const auto start = Clock::now();
  for (int i = 0; i < count; ++i) operation(i);
  device.synchronize();
  return seconds_since(start) / count;
}

/// Times copies that are queued back to back, and verifies the data. This rank fills `own_source`, which is either
/// `from` or the buffer that a peer copies from. A rank that is not `active` copies nothing.
Measurement copy_measurement(Context& context, Word* to, const Word* from, Word* own_source, std::size_t words,
                             bool active = true);

}  // namespace launchmatrix
