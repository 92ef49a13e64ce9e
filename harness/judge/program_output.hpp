#pragma once

#include <set>

#include "harness/judge/metric_pattern.hpp"
#include "harness/matrix/matrix.hpp"
#include "results/record/cell.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// All values that one output gives for one metric under one label.
struct PrintedValues {
  MetricReading last;
  std::string trouble;  ///< the last `trouble` that any reading had
  double min = 0;
  double max = 0;
  double sum = 0;  ///< NaN if any reading had no number
  std::size_t count = 0;
};

/// What was found in the output of a launch, of one rank, or in a file.
struct Printed {
  std::set<std::string> success_texts;
  std::string failing_line;
  std::map<std::string, std::map<std::string, PrintedValues>> metrics;  ///< by name and label
};

/// Searches the output of a site's program, chunk by chunk, for its success text, failure text and metrics.
class ProgramOutput {
 public:
  /// `secrets` are hidden in what it quotes.
  ProgramOutput(const SiteProgram& program, Secrets secrets);

  void feed(std::string_view chunk);
  /// Feeds a whole file, if it exists, and ends its last line.
  void feed_file(const fs::path& file);
  /// Returns what was found, and resets the search.
  Printed take();

 private:
  void read_line(std::string_view line);

  const SiteProgram& program_;
  Secrets secrets_;
  std::vector<MetricPattern> patterns_;
  std::string partial_;
  Printed printed_;
};

/// What one rank of a site's program printed.
struct RankOutput {
  int rank = 0;
  std::string host;
  Printed printed;
};

/// Adds a program's metrics to `result`, and a finding for failure text or for a missing success text or metric.
/// `whole` is the launch's output or the program's output file. `by_rank` is empty if the ranks' own output is not
/// known.
void judge_output(const SiteProgram& program, const Printed& whole, const std::vector<RankOutput>& by_rank,
                  SuiteResult& result);

}  // namespace launchmatrix
