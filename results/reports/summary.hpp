#pragma once

// What the formats say in the same words. All of it is plain text, which each escapes and lays out in its own way.

#include "results/verdict/verdict.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// "PASS", "FAIL" or "INCOMPLETE".
const char* verdict_word(Verdict verdict);
/// The counts and remarks, then a line for each thing that is not proven.
Strings verdict_lines(const Run& run, const JudgedRun& judged, const fs::path& folder);

/// "64 cores, 4 x NVIDIA H200".
std::string node_summary(const Node& node);
/// The run's name and start, its kinds of node, and each stack's versions.
Strings machine_lines(const RunHeader& header);
/// The results' labels, and why some were skipped.
Strings label_lines(const std::vector<CellRecord>& cells);

/// The planned cells of which no launch has finished.
Strings cells_not_run(const Run& run);

/// "launch 1: FAIL hang", "launch 2 (retry): pass". Empty for a cell that was launched once.
Strings launch_lines(const Rounds& launches, const std::string& suite);

/// The fastest cells of one node shape that passed everything, limits and baseline included.
struct Recommendation {
  std::string shape;
  Strings fastest;     ///< ids; more than one is a tie
  std::string script;  ///< of the first
};

/// None for a sweep, whose cells differ in their nodes, or for a night, whose reader wants to know what changed.
std::vector<Recommendation> recommendations(const Run& run, const JudgedRun& judged);
/// "Tied with a, b, and 3 more", or nothing.
std::string ties_line(const Recommendation& recommendation);

}  // namespace launchmatrix
