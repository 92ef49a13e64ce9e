#pragma once

#include <string>

#include "results/record/finding.hpp"
#include "support/text.hpp"

namespace launchmatrix {

struct ExplainOptions {
  Strings logs;  ///< "-" is standard input
  bool json = false;
  bool list_causes = false;
};

/// Prints what the logs show, and returns 0 whatever that is. Throws InputError for a log that cannot be read.
int explain_command(const ExplainOptions& options);

/// Each log diagnosed on its own, with one finding for each cause, best first. Evidence names its file if there are
/// several.
Findings explain_logs(const Strings& logs);

}  // namespace launchmatrix
