#include "results/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "results/causes.hpp"
#include "support/table.hpp"

namespace launchmatrix {

std::string_view to_string(Confidence confidence) {
  return std::array{"certain", "likely", "possible"}.at(static_cast<std::size_t>(confidence));
}

std::string_view to_string(Severity severity) {
  return std::array{"error", "warning", "note"}.at(static_cast<std::size_t>(severity));
}

Finding make_finding(std::string_view cause, std::string evidence, Confidence confidence, Severity severity) {
  const Cause* known = find_cause(cause);
  if (known == nullptr) throw std::logic_error(fmt::format("{} is not in the cause table", cause));
  return {std::string(cause),     confidence, severity, std::move(evidence), std::string(known->explanation),
          std::string(known->fix)};
}

bool has_error(const Findings& findings) { return std::ranges::any_of(findings, is_error); }

bool has_cause(const Findings& findings, std::string_view cause) {
  return std::ranges::find(findings, cause, &Finding::cause) != findings.end();
}

Findings fold_by_cause(const Findings& findings) {
  Findings folded;
  std::vector<int> more;
  for (const auto& finding : findings) {
    const auto twin = std::ranges::find_if(
        folded, [&](const Finding& kept) { return kept.cause == finding.cause && kept.severity == finding.severity; });
    if (twin == folded.end()) {
      folded.push_back(finding);
      more.push_back(0);
    } else if (twin->evidence != finding.evidence) {
      ++more[static_cast<std::size_t>(twin - folded.begin())];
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
