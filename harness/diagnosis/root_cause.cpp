#include "harness/diagnosis/root_cause.hpp"

#include <fmt/format.h>

#include <optional>
#include <tuple>

namespace launchmatrix {
namespace {

/// What one sighting says on its own.
struct LineReading {
  const Sighting* sighting;
  Role role;
  Confidence confidence;
  std::vector<const Cause*> causes;  ///< several only where the confidence is `possible`

  bool is_decided() const { return confidence != Confidence::possible; }
  bool is_before(const LineReading& other) const { return sighting < other.sighting; }
};

/// One thing that happened: the reading that names it, and the lines folded under it.
struct LogStory {
  LineReading lead;
  std::vector<LineReading> folded;
};

/// A line means what its strongest signatures say. Only a decided root cause outweighs "harmless".
auto signature_strength(const Signature& signature) {
  const bool decided_root = signature.role == Role::root && signature.confidence != Confidence::possible;
  return std::tuple(!decided_root, signature.role != Role::harmless, signature.role, signature.confidence);
}

std::optional<LineReading> read_sighting(const Sighting& sighting, const ClauseFlags& in_log) {
  auto rules = sighting.rules;
  std::erase_if(rules, [&](const Rule* rule) { return !rule->fits_log(in_log); });
  if (rules.empty()) return std::nullopt;
  std::ranges::sort(rules, {}, [](const Rule* rule) {
    return std::tuple(signature_strength(rule->signature), rule->signature.order, rule);
  });

  const Signature& best = rules.front()->signature;
  LineReading reading{&sighting, best.role, best.confidence, {}};
  for (const Rule* rule : rules) {
    const bool as_strong = signature_strength(rule->signature) == signature_strength(best);
    if (as_strong && !has(reading.causes, rule->cause)) reading.causes.push_back(rule->cause);
  }
  if (reading.causes.size() > 1) reading.confidence = Confidence::possible;
  return reading;
}

/// Folds `reading` under the story whose cause it allows, if there is one. The surest line leads.
bool join_story(std::vector<LogStory>& stories, LineReading reading) {
  for (auto& story : stories) {
    if (!has(reading.causes, story.lead.causes.front())) continue;
    if (reading.confidence < story.lead.confidence) std::swap(reading, story.lead);
    story.folded.push_back(std::move(reading));
    return true;
  }
  return false;
}

/// Each decided root cause is a story. An undecided line after one of those is taken to follow from it.
std::vector<LogStory> root_stories(const std::vector<LineReading>& errors) {
  std::vector<LogStory> stories;
  for (const auto& reading : errors) {
    if (reading.role == Role::root && reading.is_decided() && !join_story(stories, reading)) {
      stories.push_back({reading, {}});
    }
  }
  for (const auto& reading : errors) {
    if (reading.role != Role::root || reading.is_decided() || join_story(stories, reading)) continue;
    if (!stories.empty() && stories.front().lead.is_decided() && stories.front().lead.is_before(reading)) {
      stories.front().folded.push_back(reading);
    } else {
      stories.push_back({reading, {}});
    }
  }
  return stories;
}

/// Without a root cause, the earliest of the most telling lines leads, unless a later one settles it.
const LineReading& leading_symptom(const std::vector<LineReading>& errors) {
  const auto& first = *std::ranges::min_element(errors, {}, &LineReading::role);
  if (first.is_decided()) return first;
  const auto settles = std::ranges::find_if(errors, [&](const LineReading& reading) {
    return reading.is_decided() && has(first.causes, reading.causes.front());
  });
  return settles == errors.end() ? first : *settles;
}

std::vector<LogStory> error_stories(const std::vector<LineReading>& errors) {
  if (errors.empty()) return {};
  auto stories = root_stories(errors);
  if (stories.empty()) stories.push_back({leading_symptom(errors), {}});
  for (const auto& reading : errors) {
    const bool is_told = reading.role == Role::root || reading.sighting == stories.front().lead.sighting;
    if (!is_told) stories.front().folded.push_back(reading);
  }
  return stories;
}

std::string story_evidence(LogStory story) {
  constexpr std::size_t most_quoted = 6;
  // What is sure, such as a time limit, must not be among the lines left out.
  std::ranges::sort(story.folded, {}, [](const auto& one) { return std::tuple(!one.is_decided(), one.sighting); });
  std::size_t unquoted = 0;
  for (; story.folded.size() > most_quoted; story.folded.pop_back()) unquoted += story.folded.back().sighting->count;
  std::ranges::sort(story.folded, {}, &LineReading::sighting);

  auto text = "At " + describe(*story.lead.sighting);
  for (const auto& reading : story.folded) {
    text += (story.lead.is_before(reading) ? "\nThen " : "\nEarlier, ") + describe(*reading.sighting);
  }
  if (unquoted > 0) text += fmt::format("\nAnd {}.", count_of(unquoted, "more related line"));
  return text;
}

void tell_story(const LogStory& story, Severity severity, Findings& findings) {
  const auto& lead = story.lead;
  auto evidence = story_evidence(story);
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
    auto& finding = findings.emplace_back(make_finding(cause->id, evidence, lead.confidence, severity));
    if (lead.confidence != Confidence::certain && !cause->check.empty()) {
      finding.fix += fmt::format("\nTo confirm: {}", cause->check);
    }
    evidence = fmt::format("Another candidate for line {}: \"{}\"", lead.sighting->first_line, lead.sighting->quote);
  }
}

}  // namespace

Findings weigh_sightings(std::span<const Sighting> sightings, const ClauseFlags& in_log) {
  std::vector<LineReading> errors;
  std::vector<LogStory> warnings;
  std::vector<LogStory> notes;
  for (const auto& sighting : sightings) {
    const auto reading = read_sighting(sighting, in_log);
    if (!reading) continue;
    if (reading->role < Role::warning) {
      errors.push_back(*reading);
    } else if (auto& stories = reading->role == Role::warning ? warnings : notes; !join_story(stories, *reading)) {
      stories.push_back({*reading, {}});
    }
  }
  Findings findings;
  for (const auto& story : error_stories(errors)) tell_story(story, Severity::error, findings);
  for (const auto& story : warnings) tell_story(story, Severity::warning, findings);
  for (const auto& story : notes) tell_story(story, Severity::note, findings);
  return findings;
}

}  // namespace launchmatrix
