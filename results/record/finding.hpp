#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/causes/cause_id.hpp"
#include "support/enum_names.hpp"

namespace launchmatrix {

/// Both are ordered from the strongest to the weakest.
enum class Confidence { certain, likely, possible };
enum class Severity { error, warning, note };

ENUM_NAMES(Confidence, "certain", "likely", "possible")
ENUM_NAMES(Severity, "error", "warning", "note")

/// Something that went wrong, or is worth knowing. It carries its own text, so a stored one outlives the cause table.
struct Finding {
  std::string cause;
  Confidence confidence = Confidence::certain;
  Severity severity = Severity::error;
  std::string evidence;
  std::string explanation;
  std::string fix;

  bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

/// A finding with the explanation and fix of `cause`.
Finding make_finding(CauseId cause, std::string evidence, Confidence confidence = Confidence::certain,
                     Severity severity = Severity::error);

inline bool is_error(const Finding& finding) { return finding.severity == Severity::error; }
bool has_error(const Findings& findings);
bool has_cause(const Findings& findings, CauseId cause);

/// Keeps the first finding of each cause and severity, and says how many more there were. Errors come first.
Findings fold_by_cause(const Findings& findings);

/// The evidence, explanation and fix as wrapped lines, each behind `indent`.
std::string format_finding(const Finding& finding, std::string_view indent);

}  // namespace launchmatrix
