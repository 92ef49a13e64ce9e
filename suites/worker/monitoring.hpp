#pragma once

// A Monitor is called only on detached threads, since a faulty driver may never answer.

#include <future>

#include "suites/worker/monitor.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// Reads a GPU's health in the background, before and after the suites. Each sample goes into the rank's `record` at
/// once, since a later suite may end the launch.
class HealthWatch {
 public:
  HealthWatch(const MonitorFactory& open, const std::string& gpu, const fs::path& record);

  /// Takes the first sample and waits briefly for it. Call before MPI_Init, which changes the environment and may patch
  /// libc: that is unsafe while another thread runs.
  void read_first();
  void read_again();
  /// Waits briefly for both samples, and records the error if they do not come.
  void finish();

 private:
  fs::path record_;
  std::promise<void> first_;
  std::promise<void> again_;
  std::future<void> first_done_;
  std::future<void> done_;
};

/// Claims the monitoring of `gpu`. True for only the first caller among the ranks that share `folder`.
bool claim_health(const fs::path& folder, const std::string& gpu);

/// Starts the monitor while CUDA starts, and later asks it for the GPUs' links.
class LinkSurvey {
 public:
  explicit LinkSurvey(const MonitorFactory& open);

  /// Leaves `gpus` as they are if the monitor fails or does not answer.
  void add_links(CeilingsByGpu& gpus);

 private:
  std::promise<CeilingsByGpu> question_;
  std::future<CeilingsByGpu> answer_;
};

}  // namespace launchmatrix
