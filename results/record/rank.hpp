#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/record/machine.hpp"
#include "results/record/point.hpp"
#include "support/environment.hpp"

namespace launchmatrix {

/// Where one rank ran and what it was given. The shim fills it in first, and the worker adds to it.
struct Rank {
  int rank = -1;
  int job = 0;  ///< from 1 in a cell with several
  int local_rank = 0;
  int world_size = 0;  ///< zero until MPI is up
  std::string host;
  std::string cpus;
  int cores = 0;
  std::string numa_nodes;
  std::optional<std::string> given_devices;    ///< CUDA_VISIBLE_DEVICES from the launcher
  std::optional<std::string> visible_devices;  ///< and as the program had it
  Strings granted;                             ///< UUIDs of the GPUs that the launcher gave, before any mask
  Strings denied_devices;                      ///< GPU device files that a cgroup closes to it
  std::vector<Gpu> gpus;                       ///< those that it sees, in CUDA's order
  std::string gpu;                             ///< the UUID of the one that it uses
  std::optional<bool> mps;                     ///< whether it is an MPS client, if the driver can tell
  std::string pid_namespace;
  bool simulated = false;
  int pid = 0;                    ///< the worker's
  std::vector<GpuHealth> health;  ///< of its GPU before and after the suites, in one rank for each GPU
};

/// An error that a rank reported.
struct Fault {
  std::string suite;  ///< empty outside the suites
  std::string text;
  std::string cause;        ///< empty where the text has to be diagnosed
  bool opens_peer = false;  ///< it arose while the rank opened another rank's memory
};

/// What a worker is doing. The `host_control` check tries MPI on host buffers before the other checks try the GPU's.
enum class Phase { other, mpi_init, host_control, check, mpi_finalize };
ENUM_NAMES(Phase, "other", "mpi-init", "host-control", "check", "mpi-finalize")

/// What one rank did in one suite.
struct SuiteProgress {
  Strings checks;  ///< those that passed
  Points points;   ///< on rank 0 only
  Strings labels;
  bool finished = false;
};

/// Everything in one rank's record file.
struct RankRecord : Rank {
  std::string local_rank_variable;  ///< the launcher's variable that gave `local_rank`; empty if the shim counted
  int step_cpus = 0;                ///< the CPUs that Slurm gave the step on this node
  bool damaged = false;             ///< a whole line of the file could not be read; this is not stored
  bool output_cut = false;          ///< the copy of its output lacks the end
  Strings masked;                   ///< UUIDs that the shim's mask should show, in order
  Environment variables;            ///< those of the launch's variables that arrived
  std::string suite;                ///< the one that it was in last
  Phase worker_phase = Phase::other;
  std::string activity;     ///< what it was doing there, for messages
  std::uint64_t steps = 0;  ///< the collective calls that it had entered when it last noted them
  std::map<std::string, SuiteProgress> suites;
  std::vector<Fault> faults;
  bool placed = false;       ///< the worker has added its part of `Rank`
  bool worker_done = false;  ///< the worker has left MPI_Finalize
  bool closed = false;       ///< the shim has seen the program end, as the next two say
  int exit_code = 0;
  int signal = 0;
  bool overdue = false;  ///< it ran past the shim's own deadline
  bool stopped = false;  ///< the launcher or a deadline ended it; it did not end by itself
};

using RankRecords = std::vector<RankRecord>;

/// The readings of `rank.health` up to one that failed. There is only one if a suite ended the launch.
inline std::span<const GpuHealth> health_readings(const Rank& rank) {
  return {rank.health.begin(),
          std::ranges::find_if(rank.health, [](const GpuHealth& each) { return !each.error.empty(); })};
}

template <class Ranks>
std::vector<const Rank*> pointers_to(const Ranks& ranks) {
  std::vector<const Rank*> pointers;
  pointers.reserve(ranks.size());
  for (const Rank& rank : ranks) pointers.push_back(&rank);
  return pointers;
}

}  // namespace launchmatrix
