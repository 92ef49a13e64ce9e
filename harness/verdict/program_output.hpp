#pragma once

#include "harness/matrix/matrix.hpp"
#include "harness/verdict/metric_pattern.hpp"
#include "results/cell.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// Searches all the output of a site's program for its success text, failure text and metrics.
class ProgramOutput {
 public:
  /// `secrets` are hidden in what it quotes.
  ProgramOutput(const SiteProgram& program, Secrets secrets);

  void feed(std::string_view chunk);
  /// As if nothing had been fed.
  void forget();
  /// Adds the metrics, each from its last match, and a finding for what is missing or should be.
  void judge(SuiteResult& result);

 private:
  void read_line(std::string_view line);

  const SiteProgram& program_;
  Secrets secrets_;
  std::vector<MetricPattern> patterns_;
  std::string partial_;
  Strings missing_;
  std::string failing_line_;
  std::map<std::string, MetricReading> readings_;
};

}  // namespace launchmatrix
