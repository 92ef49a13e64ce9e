#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/record/cell.hpp"
#include "results/record/limit.hpp"
#include "results/record/machine.hpp"
#include "results/record/nightly.hpp"
#include "results/record/sweep.hpp"

namespace launchmatrix {

inline constexpr int format_version = 1;

/// The software that the cells of one stack ran with.
struct StackRecord {
  std::string name;
  std::string worker;
  Strings modules;
  std::map<std::string, std::string> software;  ///< versions of libraries and launchers
  Environment environment;                      ///< allow-listed variables only
};

/// What was asked and what was found: everything in a run but its cells.
struct RunHeader {
  std::string name;
  std::string started;  ///< UTC, ISO 8601
  std::string version;
  std::string job_id;
  std::string partition;
  std::map<std::string, std::string> inputs;  ///< a checksum of the inputs of each of the site's programs
  Strings expected_causes;                    ///< all that `expect` names
  int lost_launches = 0;                      ///< damaged lines of cells.jsonl that a resumed run set aside
  std::string matrix_file;                    ///< where it was; empty for the built-in matrix
  std::string worker;                         ///< --worker
  std::string request;                        ///< a digest by which a requeued job knows its run
  Strings selection;                          ///< the --only filters
  bool host_only = false;
  bool no_skips = false;
  int rounds = 1;
  Strings suites;
  Strings planned;  ///< cell ids, in order
  Strings skipped;  ///< those that could not exist where it began
  Nodes nodes;
  std::vector<StackRecord> stacks;
  Findings findings;  ///< about the nodes, whichever cells ran on them
  std::vector<Limit> limits;
  Sweep sweep;
  Nightly nightly;
  double wall_s = 0;
  std::string stopped;  ///< why it ended early
};

struct Run {
  RunHeader header;
  std::vector<CellRecord> launches;        ///< every round of every finished cell
  std::vector<std::size_t> damaged_lines;  ///< the lines of cells.jsonl that could not be read, from 1
};

std::unordered_map<std::string_view, Rounds> launches_by_id(const Run& run);
/// The rounds of every finished cell, in the planned order.
std::vector<Rounds> rounds_by_cell(const Run& run);
/// A run that was killed never wrote its time, so its cells' times stand in.
double wall_seconds(const Run& run);
/// One record for each finished cell, with its rounds merged, in the planned order.
std::vector<CellRecord> cells_of(const Run& run);

/// Ids and rounds of the launches that were not retries.
using FinishedRounds = std::set<std::pair<std::string_view, int>>;
FinishedRounds finished_rounds(const Run& run);
/// The planned rounds of cells that have not been run. A sweep plans a round at a time, so its ids count once.
int unfinished_launches(const Run& run);

}  // namespace launchmatrix
