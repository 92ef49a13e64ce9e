#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "results/store/rank_file.hpp"
#include "support/units.hpp"

namespace launchmatrix {

/// Writes this rank's progress to its record as it happens, and watches for stalls.
class Recorder {
 public:
  explicit Recorder(const fs::path& record);

  void placed(const Rank& rank);
  void joined(int rank, int world_size);
  void rebound(const std::string& cpus);
  void enter(const std::string& suite, const std::string& activity, Phase phase = Phase::other);
  void passed(const std::string& check);
  void measured(const Point& point);
  void label(const std::string& text);
  void finished_suite();
  void finished_worker();

  /// Records `error`, and prints it for the log.
  void fault(const std::exception& error);
  /// The same, and ends this process so that the launcher ends the others.
  [[noreturn]] void fatal(const std::exception& error);

  /// Counts a collective call. After a hang, the rank that entered the fewest is the one that the others wait for.
  void step() { steps_.fetch_add(1, std::memory_order_relaxed); }

  /// Ends the process with a "hang" fault if the object lives longer than `seconds`. Deadlines do not nest.
  class Deadline {
   public:
    Deadline(Recorder& recorder, std::string what, double seconds, std::function<void()> on_expiry = {});
    Deadline(const Deadline&) = delete;
    Deadline& operator=(const Deadline&) = delete;
    ~Deadline();

   private:
    friend Recorder;
    Recorder& recorder_;
    std::string what_;
    double seconds_;
    Clock::time_point end_;
    std::function<void()> on_expiry_;
  };

 private:
  void watch(const std::stop_token& stop);
  void write_to_suite(const nlohmann::json& progress);

  RankWriter writer_;
  std::string suite_;
  std::string activity_;
  std::atomic<int> rank_ = -1;
  std::atomic<std::uint64_t> steps_ = 0;
  std::mutex mutex_;

  const Deadline* deadline_ = nullptr;
  std::jthread watcher_;
};

}  // namespace launchmatrix
