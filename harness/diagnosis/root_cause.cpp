#include "harness/diagnosis/root_cause.hpp"

#include <fmt/format.h>

#include <optional>
#include <tuple>

namespace launchmatrix {
namespace {

/// What one sighting says on its own.
struct LineCandidates {
  const LogMatch* match;
  Role role;
  Confidence confidence;
  std::vector<const Cause*> causes;  ///< several only where the confidence is `possible`

  bool is_decided() const { return confidence != Confidence::possible; }
  bool is_before(const LineCandidates& other) const { return match < other.match; }
};

/// One thing that happened: the reading that names it, and the lines folded under it.
struct FailureChain {
  LineCandidates lead;
  std::vector<LineCandidates> folded;
};

/// A line means what its strongest signatures say. Only a decided root cause outweighs "harmless".
auto signature_strength(const Signature& signature) {
  const bool decided_root = signature.role == Role::root && signature.confidence != Confidence::possible;
  return std::tuple(!decided_root, signature.role != Role::harmless, signature.role, signature.confidence);
}

std::optional<LineCandidates> read_match(const LogMatch& match, const ClauseFlags& in_log) {
  auto rules = match.rules;
  std::erase_if(rules, [&](const Rule* rule) { return !rule->fits_log(in_log); });
  if (rules.empty()) return std::nullopt;
  std::ranges::sort(rules, {}, [](const Rule* rule) {
    return std::tuple(signature_strength(rule->signature), rule->signature.order, rule);
  });

  const Signature& best = rules.front()->signature;
  LineCandidates reading{&match, best.role, best.confidence, {}};
  for (const Rule* rule : rules) {
    const bool as_strong = signature_strength(rule->signature) == signature_strength(best);
    if (as_strong && !has(reading.causes, rule->cause)) reading.causes.push_back(rule->cause);
  }
  if (reading.causes.size() > 1) reading.confidence = Confidence::possible;
  return reading;
}

/// Folds `reading` under the story whose cause it allows, if there is one. The surest line leads.
bool join_chain(std::vector<FailureChain>& stories, LineCandidates reading) {
  for (auto& chain : stories) {
    if (!has(reading.causes, chain.lead.causes.front())) continue;
    if (reading.confidence < chain.lead.confidence) std::swap(reading, chain.lead);
    chain.folded.push_back(std::move(reading));
    return true;
  }
  return false;
}

/// Each decided root cause is a story. An undecided line after one of those is taken to follow from it.
std::vector<FailureChain> root_stories(const std::vector<LineCandidates>& errors) {
  std::vector<FailureChain> stories;
  for (const auto& reading : errors) {
    if (reading.role == Role::root && reading.is_decided() && !join_chain(stories, reading)) {
      stories.push_back({reading, {}});
    }
  }
  for (const auto& reading : errors) {
    if (reading.role != Role::root || reading.is_decided() || join_chain(stories, reading)) continue;
    if (!stories.empty() && stories.front().lead.is_decided() && stories.front().lead.is_before(reading)) {
      stories.front().folded.push_back(reading);
    } else {
      stories.push_back({reading, {}});
    }
  }
  return stories;
}

/// Without a root cause, the earliest of the most telling lines leads, unless a later one settles it.
const LineCandidates& leading_symptom(const std::vector<LineCandidates>& errors) {
  const auto& first = *std::ranges::min_element(errors, {}, &LineCandidates::role);
  if (first.is_decided()) return first;
  const auto settles = std::ranges::find_if(errors, [&](const LineCandidates& reading) {
    return reading.is_decided() && has(first.causes, reading.causes.front());
  });
  return settles == errors.end() ? first : *settles;
}

std::vector<FailureChain> error_stories(const std::vector<LineCandidates>& errors) {
  if (errors.empty()) return {};
  auto stories = root_stories(errors);
  if (stories.empty()) stories.push_back({leading_symptom(errors), {}});
  for (const auto& reading : errors) {
    const bool is_told = reading.role == Role::root || reading.match == stories.front().lead.match;
    if (!is_told) stories.front().folded.push_back(reading);
  }
  return stories;
}

std::string chain_evidence(FailureChain chain) {
  constexpr std::size_t max_quoted = 6;
  // What is sure, such as a time limit, must not be among the lines left out.
  std::ranges::sort(chain.folded, {}, [](const auto& one) { return std::tuple(!one.is_decided(), one.match); });
  std::size_t unquoted = 0;
  for (; chain.folded.size() > max_quoted; chain.folded.pop_back()) unquoted += chain.folded.back().match->count;
  std::ranges::sort(chain.folded, {}, &LineCandidates::match);

  auto text = "At " + describe(*chain.lead.match);
  for (const auto& reading : chain.folded) {
    text += (chain.lead.is_before(reading) ? "\nThen " : "\nEarlier, ") + describe(*reading.match);
  }
  if (unquoted > 0) text += fmt::format("\nAnd {}.", count_of(unquoted, "more related line"));
  return text;
}

void add_chain_findings(const FailureChain& chain, Severity severity, Findings& findings) {
  const auto& lead = chain.lead;
  auto evidence = chain_evidence(chain);
  if (lead.causes.size() > 1) {
    Strings ids;
    for (const Cause* cause : lead.causes) ids.emplace_back(cause->id);
    evidence += fmt::format("\nThe log does not decide between {}.", join(ids, ", "));
  }
  for (const Cause* cause : lead.causes) {
    const bool is_told = std::ranges::any_of(findings, [&](const Finding& told) {
      return told.cause == cause->id && (told.severity == severity || told.confidence != Confidence::possible);
    });
    if (is_told) continue;
    auto& finding =
        findings.emplace_back(make_finding(CauseId::stored(cause->id), evidence, lead.confidence, severity));
    if (lead.confidence != Confidence::certain && !cause->check.empty()) {
      finding.fix += fmt::format("\nTo confirm: {}", cause->check);
    }
    evidence = fmt::format("Another candidate for line {}: \"{}\"", lead.match->first_line, lead.match->quote);
  }
}

}  // namespace

Findings rank_matches(std::span<const LogMatch> matches, const ClauseFlags& in_log) {
  std::vector<LineCandidates> errors;
  std::vector<FailureChain> warnings;
  std::vector<FailureChain> notes;
  for (const auto& match : matches) {
    const auto reading = read_match(match, in_log);
    if (!reading) continue;
    if (reading->role < Role::warning) {
      errors.push_back(*reading);
    } else if (auto& stories = reading->role == Role::warning ? warnings : notes; !join_chain(stories, *reading)) {
      stories.push_back({*reading, {}});
    }
  }
  Findings findings;
  for (const auto& chain : error_stories(errors)) add_chain_findings(chain, Severity::error, findings);
  for (const auto& chain : warnings) add_chain_findings(chain, Severity::warning, findings);
  for (const auto& chain : notes) add_chain_findings(chain, Severity::note, findings);
  return findings;
}

}  // namespace launchmatrix
