#pragma once

#include <list>

#include "suites/worker/stopping_rule.hpp"

namespace launchmatrix {

/// Times one benchmark at one size. Every call is collective.
class Sampler {
 public:
  /// Verifies the size, and takes its samples unless they are left to `finish_interleaved`. Each call of `make` must
  /// give the same operation on the same buffers with new data.
  Sampler(Context& context, std::function<Measurement()> make, Series series, std::size_t bytes);

  /// Samples the unfinished points in round-robin order. A temporary slowdown of the machine then affects a few samples
  /// of every size, instead of all samples of a few sizes.
  static void finish_interleaved(std::list<Sampler>& samplers);

  /// Call after sampling: runs single operations on new data, and verifies each. A stale cache of memory registrations
  /// or IPC handles gives wrong data only when a buffer is reused.
  void verify_fresh_data() const;

  Point point() const;
  std::string name() const;

 private:
  struct Batch {
    Samples by_rank;
    double mean = 0;
    double longest = 0;
  };

  Batch share_time(double own_seconds) const;
  Batch run_batch(int count) const;

  void take_samples();
  bool has_enough() const { return has_enough_samples(samples_, spent_, context_.workload.precision); }

  std::vector<Part> parts(const Samples& median_us_by_rank) const;

  Context& context_;
  std::function<Measurement()> make_;
  Measurement measurement_;
  Series series_;
  std::size_t bytes_;
  std::vector<int> partners_;  ///< by rank
  int count_ = 1;
  double spent_ = 0;
  std::vector<Batch> batches_;
  Samples samples_;
  bool finished_ = true;
};

}  // namespace launchmatrix
