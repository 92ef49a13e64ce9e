#include "results/verdict/verdict.hpp"

#include <fmt/format.h>

#include <array>
#include <span>
#include <unordered_map>

#include "results/record/cell.hpp"
#include "results/verdict/acceptance/acceptance.hpp"
#include "results/verdict/nightly/nightly.hpp"
#include "results/verdict/sweep/assess_sweep.hpp"
#include "support/index_set.hpp"

namespace launchmatrix {
namespace {

/// Moves the findings from `first` on into their cells.
void add_cell_findings(JudgedRun& judged, std::size_t first) {
  std::unordered_map<std::string_view, CellRecord*> by_id;
  for (auto& cell : judged.cells) by_id[cell.id] = &cell;
  for (const auto& [id, suite, finding] : std::span(judged.assessment.findings).subspan(first)) {
    auto& results = by_id.at(id)->results;
    auto& result = results.at(std::ranges::find(results, suite, &SuiteResult::suite) - results.begin());
    // A failure's first finding is its cause.
    const bool is_cause = is_error(finding) && !result.fails_unexpectedly();
    result.findings.insert(is_cause ? result.findings.begin() : result.findings.end(), finding);
    if (is_cause) std::tie(result.status, result.expected) = std::pair(Status::fail, false);
  }
}

Tally tally_of(const Run& run, const std::vector<CellRecord>& cells) {
  Tally tally{.unfinished = unfinished_launches(run)};
  for (const auto& cell : cells) {
    for (const auto& result : cell.results) {
      if (result.status == Status::pass) {
        ++tally.passed;
        tally.skipped += std::ranges::count(result.points, to_string(Skip::does_not_fit), &Point::skipped) > 0 ? 1 : 0;
      } else if (result.status == Status::skip) {
        ++tally.skipped;
      } else {
        ++(result.expected ? tally.expected : tally.failed);
      }
    }
  }
  return tally;
}

void add_launch_claims(const Run& run, JudgedRun& judged) {
  constexpr auto launch = Claim::Kind::launch;
  Claims& claims = judged.assessment.claims;
  for (const auto& cell : judged.cells) {
    if (std::ranges::any_of(cell.results, &SuiteResult::fails_unexpectedly)) {
      const auto* failure = unexpected_failure(cell);
      claims.push_back(Claim::failed(launch, cell.id, failure != nullptr ? failure->evidence : "It failed."));
    } else if (std::ranges::contains(cell.results, Status::pass, &SuiteResult::status)) {
      claims.push_back(Claim::proven(launch, cell.id));
    }
  }
  for (const auto& finding : judged.findings) {
    if (is_error(finding)) claims.push_back(Claim::failed(Claim::Kind::run, finding.cause, finding.evidence));
  }
  const Tally& tally = judged.tally;
  if (run.header.no_skips && tally.skipped > 0)
    claims.push_back(
        Claim::failed(Claim::Kind::run, "--no-skips", fmt::format("There were {}.", count_of(tally.skipped, "skip"))));
  if (tally.unfinished > 0) {
    claims.push_back(Claim::unproven(launch, "unfinished",
                                     fmt::format("{} did not run{}.", count_of(tally.unfinished, "launch"),
                                                 run.header.stopped.empty() ? "" : ": " + run.header.stopped)));
  } else if (tally.passed + tally.failed == 0) {
    claims.push_back(
        Claim::unproven(Claim::Kind::run, "any pass", tally.expected > 0 ? "Nothing passed." : "Nothing ran."));
  }
}

void add_storage_claims(const Run& run, Assessment& assessment) {
  if (!run.damaged_lines.empty()) {
    const IndexSet lines(run.damaged_lines.begin(), run.damaged_lines.end());
    assessment.claims.push_back(Claim::unproven(
        Claim::Kind::run, "cells.jsonl",
        fmt::format("cells.jsonl is damaged in line {}, so results are missing. --resume runs them again.",
                    format_indices(lines))));
  }
  if (run.header.lost_launches > 0) {
    assessment.remarks.push_back(fmt::format("A resumed run replaced {} of cells.jsonl, kept in cells.damaged.",
                                             count_of(run.header.lost_launches, "damaged line")));
  }
}

}  // namespace

Verdict verdict_of(const Claims& claims) {
  if (std::ranges::contains(claims, Claim::State::failed, &Claim::state)) return Verdict::fail;
  return std::ranges::contains(claims, Claim::State::unproven, &Claim::state) ? Verdict::incomplete : Verdict::pass;
}

Strings JudgedRun::gaps() const {
  Strings reasons;
  for (const auto& claim : assessment.claims) {
    if (claim.state == Claim::State::unproven && !has(reasons, claim.reason)) reasons.push_back(claim.reason);
  }
  return reasons;
}

int exit_code_of(Verdict verdict) { return std::array{0, 1, 3}.at(static_cast<std::size_t>(verdict)); }

JudgedRun judge_run(const Run& run) {
  JudgedRun judged{.cells = cells_of(run), .findings = run.header.findings};
  Assessment& assessment = judged.assessment;
  assess_acceptance(run, judged.cells, assessment);
  assess_nightly(run, assessment);
  assess_drift(run, assessment);
  add_cell_findings(judged, 0);
  // A node that misses a limit or its baseline is a bad node.
  const auto before_sweep = assessment.findings.size();
  judged.sweep = assess_sweep(run, judged.cells, assessment);
  assess_burn_in(run, assessment);
  add_cell_findings(judged, before_sweep);
  append(judged.findings, assessment.run_findings);

  judged.tally = tally_of(run, judged.cells);
  if (assessment.speed_judged.empty() && judged.tally.passed > 0)
    assessment.remarks.emplace_back("Speed was not judged against limits or a baseline.");
  add_storage_claims(run, assessment);
  add_launch_claims(run, judged);
  judged.verdict = verdict_of(assessment.claims);
  return judged;
}

}  // namespace launchmatrix
