#include "results/verdict.hpp"

#include <array>
#include <unordered_map>

#include "results/workload.hpp"

namespace launchmatrix {
namespace {

/// Moves the findings from `first` on into their cells.
void add_cell_findings(JudgedRun& judged, std::size_t first) {
  std::unordered_map<std::string_view, CellRecord*> by_id;
  for (auto& cell : judged.cells) by_id[cell.id] = &cell;
  for (auto i = first; i < judged.assessment.findings.size(); ++i) {
    const auto& [id, suite, finding] = judged.assessment.findings[i];
    auto& results = by_id.at(id)->results;
    auto& result = results.at(std::ranges::find(results, suite, &SuiteResult::suite) - results.begin());
    // A failure's first finding is its cause.
    const bool is_cause = is_error(finding) && (result.status != Status::fail || result.expected);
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
        tally.skipped += std::ranges::count(result.points, does_not_fit, &Point::skipped) > 0 ? 1 : 0;
      } else if (result.status == Status::skip) {
        ++tally.skipped;
      } else {
        ++(result.expected ? tally.expected : tally.failed);
      }
    }
  }
  return tally;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  return std::array{"pass", "fail", "incomplete"}.at(static_cast<std::size_t>(verdict));
}

int exit_code_of(Verdict verdict) { return std::array{0, 1, 3}.at(static_cast<std::size_t>(verdict)); }

JudgedRun judge_run(const Run& run) {
  JudgedRun judged{.cells = cells_of(run), .findings = run.header.findings};
  Assessment& assessment = judged.assessment;
  assess_acceptance(run, judged.cells, assessment);
  assess_nightly(run.header.nightly, assessment);
  add_cell_findings(judged, 0);
  // A node that misses a limit or its baseline is a bad node.
  const auto before_sweep = assessment.findings.size();
  assess_sweep(run, judged.cells, assessment);
  add_cell_findings(judged, before_sweep);
  append(judged.findings, assessment.run_findings);

  const Tally& tally = judged.tally = tally_of(run, judged.cells);
  if (!assessment.judged_speed && tally.passed > 0)
    assessment.remarks.emplace_back("Speed was not judged against limits or a baseline.");
  if (tally.failed > 0 || has_error(judged.findings) || (run.header.no_skips && tally.skipped > 0)) {
    judged.verdict = Verdict::fail;
  } else if (tally.unfinished == 0 && assessment.gaps.empty() && tally.passed + tally.expected > 0) {
    judged.verdict = Verdict::pass;
  }
  return judged;
}

}  // namespace launchmatrix
