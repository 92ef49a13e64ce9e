#pragma once

// Records of well-behaved ranks, for tests to spoil in one way each.

#include <gmock/gmock.h>

#include "results/record/finding.hpp"
#include "results/record/launch.hpp"
#include "results/record/rank.hpp"

namespace launchmatrix {

inline Gpu test_gpu(int number, const std::string& near_cpus = "") {
  return {.uuid = "GPU-" + std::string(8, static_cast<char>('a' + number)) + "-0000",
          .name = "Test GPU",
          .near_cpus = near_cpus};
}

/// Two sockets of four cores, each with two GPUs.
inline Node test_node(const std::string& host) {
  return {.name = host,
          .cpus = 8,
          .cores = 8,
          .gpu_count = 4,
          .host = host,
          .core_cpus = {"0", "1", "2", "3", "4", "5", "6", "7"},
          .numa_cpus = {"0-3", "4-7"},
          .socket_cpus = {"0-3", "4-7"},
          .given_devices = "0,1,2,3",
          .worker = {.gpus = {test_gpu(0, "0-3"), test_gpu(1, "0-3"), test_gpu(2, "4-7"), test_gpu(3, "4-7")}}};
}

/// One for each list of GPUs that a rank sees, unbound on n1, each using the one that its local rank picks.
inline RankRecords ranks_seeing(const std::vector<std::vector<int>>& views) {
  RankRecords ranks(views.size());
  for (std::size_t i = 0; i < views.size(); ++i) {
    auto& rank = ranks[i];
    rank.rank = rank.local_rank = static_cast<int>(i);
    rank.world_size = static_cast<int>(views.size());
    rank.host = "n1";
    rank.cpus = "0-7";
    for (const int number : views[i]) rank.gpus.push_back(test_gpu(number));
    rank.granted = rank.masked = uuids_of(rank.gpus);
    rank.gpu = rank.granted[i % rank.granted.size()];
    rank.mps = false;
    rank.placed = rank.closed = rank.worker_done = true;
  }
  return ranks;
}

inline Launch srun_of(int tasks) {
  return {.launcher = "srun", .nodes = 1, .tasks = tasks, .tasks_per_node = tasks, .launcher_binds_gpus = true};
}

/// Each finding's cause, with a question mark behind those that are only warnings.
inline Strings causes_in(const Findings& findings) {
  Strings causes;
  for (const auto& finding : findings) causes.push_back(finding.cause + (is_error(finding) ? "" : "?"));
  return causes;
}

}  // namespace launchmatrix
