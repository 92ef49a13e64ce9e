#pragma once

#include <memory>

#include "harness/matrix/matrix.hpp"
#include "results/cell.hpp"

namespace launchmatrix {

/// Searches all the output of a site's program for its success text, failure text and metrics.
class ProgramOutput {
 public:
  explicit ProgramOutput(const SiteProgram& program);
  ~ProgramOutput();

  void feed(std::string_view chunk);
  /// Adds the metrics, each from its last match, and a finding for what is missing or should be.
  void judge(SuiteResult& result);

 private:
  struct Patterns;
  void read_line(std::string_view line);

  const SiteProgram& program_;
  std::unique_ptr<Patterns> patterns_;
  std::string partial_;
  Strings missing_;
  std::string failing_line_;
  std::map<std::string, double> values_;
};

/// Throws InputError unless `pattern` is a regular expression with a group.
void check_metric_pattern(const std::string& pattern);

}  // namespace launchmatrix
