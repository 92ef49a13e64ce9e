#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/finding.hpp"
#include "results/point.hpp"
#include "results/rank.hpp"

namespace launchmatrix {

enum class Status { pass, fail, skip };
std::string_view to_string(Status status);

/// A figure that a site's own program printed, or one that is not a time at a size.
struct Metric {
  std::string name;
  double value = 0;    ///< of its worst part
  std::string better;  ///< "higher" or "lower"
  std::vector<Part> parts;
  /// The least and the greatest value that were printed, if they differ and the matrix does not say which to `take`.
  std::vector<double> printed_range;
};

/// How one suite ended in one cell.
struct SuiteResult {
  std::string suite;
  Status status = Status::fail;
  bool expected = false;
  std::string reason;  ///< for a skip
  Strings labels;      ///< such as those below, or NCCL's transport
  Findings findings;
  Points points;
  std::vector<Metric> metrics;
  bool flaky = false;  ///< of merged rounds: it failed in some and passed in others
};

/// The labels of a result that proves less than its suite's name says.
inline constexpr const char* no_peer = "no peer";
inline constexpr const char* in_host_memory = "host memory";
inline constexpr const char* on_simulated_gpus = "simulated GPUs";
/// The label of figures from a GPU that another process was using, or whose clocks were held down.
inline constexpr const char* busy_gpu = "busy GPU";
inline constexpr const char* throttled_gpu = "throttled GPU";

using Axes = std::map<std::string, std::string>;

/// One finished run of one cell. A cell that is repeated has one for each round.
struct CellRecord {
  std::string id;
  int round = 1;
  bool retry = false;      ///< an extra round, to measure a suspect again
  bool too_large = false;  ///< it was skipped because it needs more nodes, CPUs or GPUs than the run has
  Strings nodes;           ///< those that it was given, by the scheduler's names
  Axes axes;
  Strings command;      ///< exactly what was run
  Strings launch_line;  ///< the launcher's part of it
  std::string script;   ///< the same launch as a job script that needs no launchmatrix
  Strings logs;         ///< relative to the run folder
  double wall_s = 0;
  std::vector<Rank> ranks;
  std::vector<SuiteResult> results;
};

/// Those of `busy_gpu` and `throttled_gpu` that it is labelled with.
Strings disturbances_of(const SuiteResult& result);

const SuiteResult* find_result(const CellRecord& cell, const std::string& suite);
const Point* find_point(const SuiteResult& result, const std::string& benchmark, std::size_t bytes);
/// No suite failed, expectedly or not, and at least one passed.
bool passed_everything(const CellRecord& cell);
/// The names of the axes in which two cells differ.
Strings differing_axes(const Axes& first, const Axes& second);

/// All rounds of one cell.
using Rounds = std::vector<const CellRecord*>;

/// The first of those that ended worst, whose ranks and logs stand for the cell.
const CellRecord& gravest_round(const Rounds& rounds);

/// The rounds of one cell as one: a suite that failed in any round fails, and each figure is the median round's, or
/// the worse of the middle two.
CellRecord merge_rounds(const Rounds& rounds);

}  // namespace launchmatrix
