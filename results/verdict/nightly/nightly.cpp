#include "results/verdict/nightly/nightly.hpp"

#include <fmt/format.h>

#include <map>

namespace launchmatrix {

namespace {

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
  if (nightly.changes.empty() && nightly.nights > 0) sentences.emplace_back("Nothing changed.");
  return {join(sentences, " ")};
}

/// Adds one finding for each suite, however many of its figures are slower.
void add_slower_findings(const Nightly& nightly, Assessment& assessment) {
  std::map<std::pair<std::string, std::string>, std::vector<const Change*>> by_suite;
  for (const auto& change : nightly.changes) {
    if (change.is_alarm()) by_suite[{change.cell, change.suite}].push_back(&change);
  }
  for (const auto& [key, changes] : by_suite) {
    const Change& worst = *std::ranges::max(changes, {}, &Change::time_ratio);
    auto evidence = fmt::format("{}: {}.", worst.figure, worst.detail);
    if (changes.size() > 1) evidence += fmt::format(" In all, {} figures are slower.", changes.size());
    if (worst.shared_node) evidence += " Other jobs may share the node.";
    assessment.findings.push_back({key.first, key.second,
                                   make_finding("slower-than-baseline", evidence, Confidence::likely,
                                                worst.shared_node ? Severity::warning : Severity::error)});
  }
}

/// Why a change leaves its figure unproven; empty if it does not.
std::string doubt_in(const Change& change) {
  using enum Change::Kind;
  const auto what =
      fmt::format("{}{} of {}", change.suite, change.figure.empty() ? "" : " " + change.figure, change.cell);
  if (change.kind == missing) return fmt::format("The baseline has {}, which is missing: {}.", what, change.detail);
  if (change.kind == no_baseline) return fmt::format("There is no baseline for {}: {}.", what, change.detail);
  if (change.kind == suspect) return fmt::format("{} looks slower, and that is not settled: {}.", what, change.detail);
  if (change.is_alarm() && change.shared_node)
    return fmt::format("{} is slower, on a node that other jobs may share: {}.", what, change.detail);
  return "";
}

/// The changes of one kind share the reason of the first.
void add_claims(const Nightly& nightly, Claims& claims) {
  constexpr auto kind = Claim::Kind::baseline;
  constexpr const char* to_accept = " If that is meant, `launchmatrix accept` this run.";
  const auto before = claims.size();
  std::map<Change::Kind, std::vector<const Change*>> doubts;
  for (const auto& change : nightly.changes) {
    if (!doubt_in(change).empty()) {
      doubts[change.kind].push_back(&change);
    } else if (change.is_alarm()) {
      claims.push_back(Claim::failed(kind, change.cell, fmt::format("{}: {}.", change.figure, change.detail)));
    }
  }
  for (const auto& [change_kind, changes] : doubts) {
    const auto reason =
        doubt_in(*changes.front()) +
        (changes.size() > 1 ? fmt::format(" There are {} like it.", changes.size() - 1) : "") +
        (change_kind == Change::Kind::missing || change_kind == Change::Kind::no_baseline ? to_accept : "");
    for (const auto* change : changes) claims.push_back(Claim::unproven(kind, change->cell, reason));
  }
  for (const auto& loss : nightly.losses)
    claims.push_back(
        Claim::unproven(kind, nightly.baseline, loss + " To start a new baseline, `launchmatrix accept` a run."));
  if (claims.size() > before || nightly.nights == 0) return;
  if (nightly.figures == 0 && nightly.uncompared > 0) {
    claims.push_back(Claim::unproven(kind, nightly.baseline,
                                     fmt::format("No figure could be compared with the earlier runs.{}", to_accept)));
  } else {
    claims.push_back(Claim::proven(kind, nightly.baseline));
  }
}

}  // namespace

std::vector<Section> nightly_sections(const Nightly& nightly, std::size_t max_rows) {
  if (nightly.nights == 0 && nightly.unreadable.empty() && nightly.losses.empty())
    return {{"Baseline", {"This is the first run of this matrix here. Later ones will be compared with it."}}};
  Section results{
      "Against " + (nightly.baseline == "history" ? count_of(nightly.nights, "earlier run") : nightly.baseline),
      baseline_paragraphs(nightly)};
  for (const auto& reason : nightly.unreadable) results.paragraphs.push_back("Left out: " + reason);
  if (!nightly.changes.empty()) results.table.push_back({"change", "cell", "suite", "figure", "detail"});
  auto counts = count_kinds(nightly);
  std::map<Change::Kind, std::size_t> shown;
  for (const auto& change : nightly.changes) {
    const auto word = to_string(change.kind);
    if (const auto row = ++shown[change.kind]; row <= max_rows) {
      results.table.push_back({word, change.cell, change.suite, change.figure, change.detail});
    } else if (row == counts[change.kind]) {
      results.table.push_back({word, fmt::format("and {} more", row - max_rows), "", "", ""});
    }
  }
  if (nightly.nights == 0) return {results};

  Section setup{"Changes in software and nodes"};
  for (const auto& change : nightly.setup_changes)
    setup.paragraphs.push_back(fmt::format("{} (after {})", change.text(), change.last_before));
  if (setup.paragraphs.empty()) setup.paragraphs.emplace_back("None.");
  return {results, setup};
}

void assess_nightly(const Run& run, Assessment& assessment) {
  using Kind = Change::Kind;
  const Nightly& nightly = run.header.nightly;
  if (nightly.baseline.empty()) return;
  if (!nightly.compared) {
    assessment.claims.push_back(Claim::unproven(Claim::Kind::baseline, nightly.baseline,
                                                "The run ended before it was compared with its baseline."));
    return;
  }
  add_slower_findings(nightly, assessment);
  add_claims(nightly, assessment.claims);
  append(assessment.sections, nightly_sections(nightly, 30));

  std::set<std::string_view> uncompared;
  for (const auto& change : nightly.changes) {
    if (change.kind == Kind::not_compared || change.kind == Kind::no_baseline) uncompared.insert(change.cell);
    if (change.wants_launch) assessment.to_measure_again.insert(change.cell);
  }
  for (const auto& launch : run.launches) {
    if (nightly.figures > 0 && passed_everything(launch) && !uncompared.contains(launch.id))
      assessment.speed_judged.insert(launch.id);
  }
  Strings summary;
  for (const auto& [kind, count] : count_kinds(nightly))
    summary.push_back(fmt::format("{} {}", count, to_string(kind)));
  if (nightly.nights > 0)
    assessment.remarks.push_back(
        fmt::format("Against the baseline: {}.", summary.empty() ? "no change" : join(summary, ", ")));
}

}  // namespace launchmatrix
