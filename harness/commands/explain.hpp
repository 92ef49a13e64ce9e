#pragma once

#include "results/record/finding.hpp"
#include "support/text.hpp"

namespace launchmatrix {

struct ExplainOptions {
  Strings logs;  ///< "-" is standard input
  bool json = false;
  bool list_causes = false;
};

/// Prints the findings, and returns 0 even if they are errors. Throws InputError for a log that cannot be read.
int explain_command(const ExplainOptions& options);

/// Diagnoses each log separately, and returns one finding for each cause, best first. With several logs, the evidence
/// names its file.
Findings explain_logs(const Strings& logs);

}  // namespace launchmatrix
