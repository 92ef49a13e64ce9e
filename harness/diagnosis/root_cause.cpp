#include <fmt/format.h>

#include <optional>
#include <tuple>

#include "harness/diagnosis/log_match.hpp"

namespace launchmatrix {
namespace {

/// The causes that one log match suggests, before the other matches are considered.
struct LineCandidates {
  const LogMatch* match;
  Role role;
  Confidence confidence;
  std::vector<const Cause*> causes;  ///< several only where the confidence is `possible`

  bool is_decided() const { return confidence != Confidence::possible; }
  bool is_before(const LineCandidates& other) const { return match < other.match; }
};

/// One failure: the line that names its cause, and the related lines that become its evidence.
struct FailureChain {
  LineCandidates lead;
  std::vector<LineCandidates> folded;
};

/// The sort key of a line's signatures, strongest first. Only a decided root cause outranks a harmless signature.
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
  LineCandidates line{&match, best.role, best.confidence, {}};
  for (const Rule* rule : rules) {
    const bool as_strong = signature_strength(rule->signature) == signature_strength(best);
    if (as_strong && !has(line.causes, rule->cause)) line.causes.push_back(rule->cause);
  }
  if (line.causes.size() > 1) line.confidence = Confidence::possible;
  return line;
}

/// Adds `line` to the first chain whose cause is among its candidates, if there is one. The most confident line leads.
bool join_chain(std::vector<FailureChain>& chains, LineCandidates line) {
  for (auto& chain : chains) {
    if (!has(line.causes, chain.lead.causes.front())) continue;
    if (line.confidence < chain.lead.confidence) std::swap(line, chain.lead);
    chain.folded.push_back(std::move(line));
    return true;
  }
  return false;
}

/// Starts a chain for each decided root cause. An undecided line after the first such cause counts as its consequence.
std::vector<FailureChain> root_chains(const std::vector<LineCandidates>& errors) {
  std::vector<FailureChain> chains;
  for (const auto& line : errors) {
    if (line.role == Role::root && line.is_decided() && !join_chain(chains, line)) {
      chains.push_back({line, {}});
    }
  }
  for (const auto& line : errors) {
    if (line.role != Role::root || line.is_decided() || join_chain(chains, line)) continue;
    if (!chains.empty() && chains.front().lead.is_decided() && chains.front().lead.is_before(line)) {
      chains.front().folded.push_back(line);
    } else {
      chains.push_back({line, {}});
    }
  }
  return chains;
}

/// The lead of a log with no root cause: the earliest line of the strongest role or, if that is undecided, a decided
/// line with one of its causes.
const LineCandidates& leading_symptom(const std::vector<LineCandidates>& errors) {
  const auto& first = *std::ranges::min_element(errors, {}, &LineCandidates::role);
  if (first.is_decided()) return first;
  const auto settles = std::ranges::find_if(
      errors, [&](const LineCandidates& line) { return line.is_decided() && has(first.causes, line.causes.front()); });
  return settles == errors.end() ? first : *settles;
}

std::vector<FailureChain> error_chains(const std::vector<LineCandidates>& errors) {
  if (errors.empty()) return {};
  auto chains = root_chains(errors);
  if (chains.empty()) chains.push_back({leading_symptom(errors), {}});
  for (const auto& line : errors) {
    const bool is_reported = line.role == Role::root || line.match == chains.front().lead.match;
    if (!is_reported) chains.front().folded.push_back(line);
  }
  return chains;
}

std::string chain_evidence(FailureChain chain) {
  constexpr std::size_t max_quoted = 6;
  // Drop undecided lines first, so that a decided one, such as a time limit, is still quoted.
  std::ranges::sort(chain.folded, {}, [](const auto& one) { return std::tuple(!one.is_decided(), one.match); });
  std::size_t unquoted = 0;
  for (; chain.folded.size() > max_quoted; chain.folded.pop_back()) unquoted += chain.folded.back().match->count;
  std::ranges::sort(chain.folded, {}, &LineCandidates::match);

  auto text = "At " + describe(*chain.lead.match);
  for (const auto& line : chain.folded) {
    text += (chain.lead.is_before(line) ? "\nThen " : "\nEarlier, ") + describe(*line.match);
  }
  if (unquoted > 0) text += fmt::format("\nAnd {}.", count_of(unquoted, "more related line"));
  return text;
}

void add_chain_findings(const FailureChain& chain, Severity severity, Findings& findings) {
  const auto& lead = chain.lead;
  auto evidence = chain_evidence(chain);
  if (lead.causes.size() > 1) {
    auto ids = list_of(lead.causes, &Cause::id);
    evidence += fmt::format("\nThe log does not decide between {}.", join(ids, ", "));
  }
  for (const Cause* cause : lead.causes) {
    const bool is_reported = std::ranges::any_of(findings, [&](const Finding& reported) {
      return reported.cause == cause->id &&
             (reported.severity == severity || reported.confidence != Confidence::possible);
    });
    if (is_reported) continue;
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
    const auto line = read_match(match, in_log);
    if (!line) continue;
    if (line->role < Role::warning) {
      errors.push_back(*line);
    } else if (auto& chains = line->role == Role::warning ? warnings : notes; !join_chain(chains, *line)) {
      chains.push_back({*line, {}});
    }
  }
  Findings findings;
  for (const auto& chain : error_chains(errors)) add_chain_findings(chain, Severity::error, findings);
  for (const auto& chain : warnings) add_chain_findings(chain, Severity::warning, findings);
  for (const auto& chain : notes) add_chain_findings(chain, Severity::note, findings);
  return findings;
}

}  // namespace launchmatrix
