#pragma once

#include <array>
#include <string>

#include "support/text.hpp"
#include "support/units.hpp"

namespace launchmatrix {

/// What the worker is asked to do in each launch.
struct Workload {
  Strings suites;
  Sizes sizes;
  Strings benchmarks;  ///< empty for the default ones
  Strings nccl_types{"float"};
  double precision = 0.02;  ///< sampling stops when the interval is within this share of the median
};

/// What decides which checks and benchmarks apply.
struct Shape {
  int nodes = 1;
  int max_ranks_on_a_node = 1;
  bool uses_gpus = true;
  bool uses_mpi = true;
};

/// One curve of a suite, measured at every size.
struct Series {
  std::string name;       ///< as in a Point: "latency-intra", "allreduce-half"
  std::string benchmark;  ///< "latency", "allreduce"
  std::string variant;    ///< "intra", "inter", an NCCL type, or empty
};

/// The worker's suites, in the order in which they run.
Strings suite_names();
/// The worker's suites and eigen, which has an executable of its own.
Strings known_suites();
Strings benchmark_names();
const Strings& nccl_type_names();
/// Whether the suite means anything in host memory.
bool runs_on_host(const std::string& suite);

/// Whether the suite sends data between nodes, where a launch has several.
bool spans_nodes(const std::string& suite);
/// False if the suite is about communication, and a launch of that shape has no two ranks for it.
bool has_peers(const std::string& suite, const Shape& shape);

// The worker runs exactly these, and the harness passes a suite only if each is in the records.
Strings planned_checks(const std::string& suite, const Shape& shape);
std::vector<Series> planned_series(const std::string& suite, const Shape& shape, const Workload& workload);

/// The check that tries host buffers before the others try the GPU's.
inline constexpr const char* host_check = "host-control";
inline constexpr std::size_t max_jobs = 16;
/// The orders of eigen's matrices: on both sides of 3000, where solvers such as MAGMA move their work to the GPU.
inline constexpr std::array eigen_orders{1024, 3126, 4096};

}  // namespace launchmatrix
