#include "results/nightly/nightly.hpp"

#include <fmt/format.h>

#include <map>

#include "results/json_fields.hpp"

namespace launchmatrix {

NLOHMANN_JSON_SERIALIZE_ENUM(Change::Kind, {{Change::Kind::missing, "missing"},
                                            {Change::Kind::newly_fails, "newly fails"},
                                            {Change::Kind::slower, "slower"},
                                            {Change::Kind::suspect, "suspect"},
                                            {Change::Kind::still_fails, "still fails"},
                                            {Change::Kind::spike, "slow once"},
                                            {Change::Kind::differs, "differs"},
                                            {Change::Kind::fixed, "fixed"},
                                            {Change::Kind::faster, "faster"},
                                            {Change::Kind::not_compared, "not compared"},
                                            {Change::Kind::not_covered, "not covered"},
                                            {Change::Kind::same, "same"}})
DEFINE_JSON(Change, kind, cell, suite, figure, detail, time_ratio, shared_node, cause)
DEFINE_JSON(SetupChange, what, before, now, last_before)
DEFINE_JSON(Nightly, baseline, compared, nights, accepted, figures, assumed_noise, changes, setup_changes, unreadable)

namespace {

std::string word_for(Change::Kind kind) { return nlohmann::json(kind); }

std::map<Change::Kind, std::size_t> count_kinds(const Nightly& nightly) {
  std::map<Change::Kind, std::size_t> counts;
  for (const auto& change : nightly.changes) ++counts[change.kind];
  return counts;
}

Strings baseline_paragraphs(const Nightly& nightly) {
  Strings sentences{fmt::format("{} compared.", count_of(nightly.figures, "figure"))};
  if (!nightly.accepted.empty()) sentences.push_back(fmt::format("The run accepted last is {}.", nightly.accepted));
  if (nightly.assumed_noise > 0) {
    sentences.push_back(fmt::format(
        "With under five nights of {}, only a large change is an alarm.",
        nightly.assumed_noise == nightly.figures ? "them" : std::to_string(nightly.assumed_noise) + " of them"));
  }
  if (nightly.changes.empty()) sentences.emplace_back("Nothing changed.");
  return {join(sentences, " ")};
}

/// One for each suite, however many of its figures are slower.
void add_slower_findings(const Nightly& nightly, Assessment& assessment) {
  std::map<std::pair<std::string, std::string>, std::vector<const Change*>> by_suite;
  for (const auto& change : nightly.changes) {
    if (change.kind == Change::Kind::slower) by_suite[{change.cell, change.suite}].push_back(&change);
  }
  for (const auto& [key, changes] : by_suite) {
    const Change& worst = *std::ranges::max(changes, {}, &Change::time_ratio);
    auto evidence = fmt::format("{}: {}.", worst.figure, worst.detail);
    if (changes.size() > 1) evidence += fmt::format(" In all, {} figures are slower.", changes.size());
    if (worst.shared_node) evidence += " Other jobs may share the node, so this only warns.";
    assessment.findings.push_back({key.first, key.second,
                                   make_finding("slower-than-baseline", evidence, Confidence::likely,
                                                worst.shared_node ? Severity::warning : Severity::error)});
  }
}

}  // namespace

std::string SetupChange::text() const {
  return before.empty() ? fmt::format("{}: {} is new", what, now)
         : now.empty()  ? fmt::format("{}: {} is gone", what, before)
                        : fmt::format("{}: {} to {}", what, before, now);
}

std::vector<Section> nightly_sections(const Nightly& nightly, std::size_t most_rows) {
  if (nightly.nights == 0 && nightly.unreadable.empty())
    return {{"Baseline", {"This is the first run of this matrix here. Later ones will be compared with it."}}};
  Section results{
      "Against " + (nightly.baseline == "history" ? count_of(nightly.nights, "earlier run") : nightly.baseline),
      baseline_paragraphs(nightly)};
  for (const auto& reason : nightly.unreadable) results.paragraphs.push_back("Left out: " + reason);
  if (!nightly.changes.empty()) results.table.push_back({"change", "cell", "suite", "figure", "detail"});
  auto counts = count_kinds(nightly);
  std::map<Change::Kind, std::size_t> shown;
  for (const auto& change : nightly.changes) {
    const auto word = word_for(change.kind);
    if (const auto row = ++shown[change.kind]; row <= most_rows) {
      results.table.push_back({word, change.cell, change.suite, change.figure, change.detail});
    } else if (row == counts[change.kind]) {
      results.table.push_back({word, fmt::format("and {} more", row - most_rows), "", "", ""});
    }
  }
  if (nightly.nights == 0) return {results};

  Section setup{"Changes in software and nodes"};
  for (const auto& change : nightly.setup_changes)
    setup.paragraphs.push_back(fmt::format("{} (after {})", change.text(), change.last_before));
  if (setup.paragraphs.empty()) setup.paragraphs.emplace_back("None.");
  return {results, setup};
}

void assess_nightly(const Nightly& nightly, Assessment& assessment) {
  using Kind = Change::Kind;
  if (nightly.baseline.empty()) return;
  if (!nightly.compared) {
    assessment.gaps.emplace_back("The run ended before it was compared with its baseline.");
    return;
  }
  add_slower_findings(nightly, assessment);
  append(assessment.sections, nightly_sections(nightly, 30));
  assessment.judged_speed = assessment.judged_speed || nightly.figures > 0;

  auto counts = count_kinds(nightly);
  Strings summary;
  for (const auto& [kind, count] : counts) summary.push_back(fmt::format("{} {}", count, word_for(kind)));
  if (nightly.nights > 0)
    assessment.remarks.push_back(
        fmt::format("Against the baseline: {}.", summary.empty() ? "no change" : join(summary, ", ")));
  if (counts.contains(Kind::missing))
    assessment.gaps.emplace_back(
        "Results that the baseline has are missing. If you changed the matrix or the nodes, `launchmatrix accept` a "
        "full run.");
  if (std::ranges::any_of(nightly.changes,
                          [](const Change& change) { return change.kind == Kind::suspect && !change.shared_node; }))
    assessment.gaps.emplace_back("Some figures look slower, and could not be measured again.");
  if (nightly.nights == 0 && !nightly.unreadable.empty()) assessment.gaps.emplace_back("No earlier run could be read.");
}

}  // namespace launchmatrix
