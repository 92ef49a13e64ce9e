#pragma once

// A Monitor is only ever called on a thread that nobody has to wait for, since a sick driver may not answer.

#include <future>

#include "suites/worker/monitor.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// Starts the monitor behind the rank's own work, and reads a GPU's health twice. Each reading goes into the rank's
/// `record` at once, since a later suite may end the launch.
class HealthWatch {
 public:
  HealthWatch(const MonitorFactory& open, const std::string& gpu, const fs::path& record);

  /// Waits a short while for it. MPI_Init moves the environment and may patch libc, which no running thread survives
  /// for sure.
  void read_first();
  void read_again();
  /// Waits a short while for the readings, and records why if they do not come.
  void finish();

 private:
  fs::path record_;
  std::promise<void> first_;
  std::promise<void> again_;
  std::future<void> first_done_;
  std::future<void> done_;
};

/// Whether this rank is the first of those with a record in `folder` to ask for `gpu`.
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
