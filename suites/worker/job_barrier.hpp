#pragma once

#include <atomic>

#include "suites/worker/world.hpp"

namespace launchmatrix {

/// Makes concurrent jobs time the same point at the same time, so that they do compete. Rank 0 of each job maps one
/// shared file. With a single job, the barrier does nothing.
class JobBarrier {
 public:
  JobBarrier(const World& world, const Workload& workload, const fs::path& file, int job, int jobs);

  /// Sets the point for `wait_for_all` and `all_have_enough`.
  void set_point(const std::string& suite, const std::string& series, std::size_t bytes);
  /// Collective: waits until every job has reached the point, or has timed out (see `gave_up`).
  void wait_for_all();
  /// Collective: says that this job has enough samples, and asks whether all have.
  bool all_have_enough();
  void leave();
  bool has_other_jobs() const { return jobs_ > 1; }
  bool gave_up() const { return gave_up_; }

 private:
  using Slot = std::atomic<std::uint64_t>;
  bool others_reached(std::uint64_t stage);

  const World& world_;
  const Workload& workload_;
  int job_;
  int jobs_;
  std::shared_ptr<Slot[]> stages_;  ///< for each job, twice its point's number, plus one with enough samples
  std::uint64_t point_ = 0;
  std::uint64_t awaited_ = 0;
  Clock::time_point deadline_;
  bool gave_up_ = false;
};

}  // namespace launchmatrix
