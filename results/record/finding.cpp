#include "results/record/finding.hpp"

#include <fmt/format.h>

#include "results/causes/causes.hpp"
#include "support/text.hpp"

namespace launchmatrix {

Finding make_finding(CauseId cause, std::string evidence, Confidence confidence, Severity severity) {
  // A worker of a later version may report a cause that this one does not know.
  const Cause* known = find_cause(cause.name());
  const Cause text = known != nullptr ? Cause{.explanation = known->explanation, .fix = known->fix}
                                      : Cause{.explanation = "The worker is of another version.",
                                              .fix = "Use the worker of this launchmatrix."};
  return {std::string(cause.name()),     confidence,           severity, std::move(evidence),
          std::string(text.explanation), std::string(text.fix)};
}

bool has_error(const Findings& findings) { return std::ranges::any_of(findings, is_error); }

bool has_cause(const Findings& findings, CauseId cause) {
  return std::ranges::contains(findings, cause.name(), &Finding::cause);
}

Findings fold_by_cause(const Findings& findings) {
  Findings folded;
  std::vector<int> more;
  for (const auto& finding : findings) {
    const auto same = std::ranges::find_if(
        folded, [&](const Finding& kept) { return kept.cause == finding.cause && kept.severity == finding.severity; });
    if (same == folded.end()) {
      folded.push_back(finding);
      more.push_back(0);
    } else if (same->evidence != finding.evidence) {
      ++more[static_cast<std::size_t>(same - folded.begin())];
    }
  }
  for (std::size_t i = 0; i < folded.size(); ++i) {
    if (more[i] > 0) folded[i].evidence += fmt::format(" ({} more like it.)", more[i]);
  }
  std::ranges::stable_sort(folded, {}, &Finding::severity);
  return folded;
}

std::string format_finding(const Finding& finding, std::string_view indent) {
  return wrap_text(fmt::format("{}\n{} ({}, {})\nFix: {}", finding.evidence, finding.explanation, finding.cause,
                               to_string(finding.confidence), finding.fix),
                   indent);
}

}  // namespace launchmatrix
