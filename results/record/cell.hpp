#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/record/finding.hpp"
#include "results/record/point.hpp"
#include "results/record/rank.hpp"

namespace launchmatrix {

enum class Status { pass, fail, skip };
ENUM_NAMES(Status, "pass", "fail", "skip")

enum class Better { higher, lower };
ENUM_NAMES(Better, "higher", "lower")

/// A figure that a site's own program printed, or one that is not a time at a size.
struct Metric {
  std::string name;
  double value = 0;  ///< of its worst part
  Better better = Better::lower;
  std::vector<Part> parts;
  /// The least and the greatest value that were printed, if they differ and the matrix does not say which to `take`.
  std::vector<double> printed_range;
};

/// What a result proves less of than its suite's name says, or what disturbed it. NCCL's transports are labels too.
enum class Label {
  no_peer,
  host_memory,
  simulated_gpus,
  data_not_verified,
  busy_gpu,
  throttled_gpu,
  jobs_apart,
  nvls_used,
  nvls_failed
};
ENUM_NAMES(Label, "no peer", "host memory", "simulated GPUs", "data not verified", "busy GPU", "throttled GPU",
           "the jobs did not overlap", "NVLS", "NVLS failed to start")

/// How one suite ended in one cell.
struct SuiteResult {
  std::string suite;
  Status status = Status::fail;
  bool expected = false;
  std::string reason;  ///< for a skip
  Strings labels;
  Findings findings;
  Points points;
  std::vector<Metric> metrics;
  bool flaky = false;  ///< of merged rounds: it failed in some and passed in others

  bool fails_unexpectedly() const { return status == Status::fail && !expected; }
  bool has_label(Label label) const { return has(labels, to_string(label)); }
  void add_label(const std::string& text) {
    if (!has(labels, text)) labels.push_back(text);
  }
};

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

  /// False if it was skipped, or failed by what the survey had found. A burn-in deletes the logs of later passes.
  bool was_launched() const { return !logs.empty() || !command.empty(); }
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

/// The first round with the worst status. Its ranks and logs represent the cell.
const CellRecord& worst_round(const Rounds& rounds);

/// The rounds of one cell as one: a suite that failed in any round fails, and each figure is the median round's, or
/// the worse of the middle two.
CellRecord merge_rounds(const Rounds& rounds);

/// The more severe of two causes: a rank that cannot be killed, then a hang, then any other. Either may be null. On a
/// tie, the first is returned.
const Finding* worse_failure(const Finding* first, const Finding* second);

/// The most severe cause among the suites that failed unexpectedly, or null.
const Finding* unexpected_failure(const CellRecord& launch);

/// Whether the launch failed unexpectedly before any rank reported, as it does on a node whose daemon is gone.
bool failed_to_start(const CellRecord& launch);

/// Those of the launch's ranks that make up `part`, in its order. A rank that left no record is left out.
std::vector<const Rank*> ranks_of_part(const CellRecord& launch, const Part& part);

/// "rank 2 (GPU-1a2b3c4d) on n1", "the pair rank 0 on n1 and rank 4 on n2", or for all ranks of a node its name.
std::string name_of_part(const CellRecord& launch, const Part& part);

}  // namespace launchmatrix
