#include "results/reports/summary.hpp"

#include <fmt/format.h>

#include <array>
#include <set>
#include <unordered_set>

#include "results/compare/recommend.hpp"
#include "results/reports/headline.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

std::size_t cells_labelled(const std::vector<CellRecord>& cells, Label label) {
  return std::ranges::count_if(cells, [&](const CellRecord& cell) {
    return std::ranges::any_of(cell.results, [&](const SuiteResult& result) { return result.has_label(label); });
  });
}

std::string resume_line(const RunHeader& header, const fs::path& folder) {
  // Only a job that `submit` could make again records a partition.
  return fmt::format("Continue with: launchmatrix {} --resume {}", header.partition.empty() ? "run" : "submit",
                     shell_quote(fs::proximate(folder).string()));
}

}  // namespace

const char* verdict_word(Verdict verdict) {
  return std::array{"PASS", "FAIL", "INCOMPLETE"}.at(static_cast<std::size_t>(verdict));
}

Strings verdict_lines(const Run& run, const JudgedRun& judged, const fs::path& folder) {
  const auto& tally = judged.tally;
  auto line =
      fmt::format("{} passed, {} failed, {} failed as expected, {} skipped{} ({} in {}).", tally.passed, tally.failed,
                  tally.expected, tally.skipped, run.header.no_skips && tally.skipped > 0 ? " under --no-skips" : "",
                  count_of(judged.cells.size(), "cell"), format_duration(wall_seconds(run)));
  std::set<std::string> run_errors;
  for (const auto& finding : judged.findings) {
    if (is_error(finding)) run_errors.insert(finding.cause);
  }
  if (!run_errors.empty())
    line += " The run as a whole fails: " + join({run_errors.begin(), run_errors.end()}, ", ") + ".";
  if (const auto count = cells_labelled(judged.cells, Label::host_memory))
    line += fmt::format(" {} used host memory, not a GPU.", count_of(count, "cell"));
  if (cells_labelled(judged.cells, Label::simulated_gpus) > 0) line += " The GPUs were simulated.";
  for (const auto& remark : judged.assessment.remarks) line += " " + remark;
  Strings lines{line};
  for (const auto& gap : judged.gaps()) lines.push_back("Not proven: " + gap);
  if (tally.unfinished > 0 || !run.damaged_lines.empty()) lines.push_back(resume_line(run.header, folder));
  return lines;
}

std::string node_summary(const Node& node) {
  const auto& gpus = node.worker.gpus;
  return count_of(node.cores, "core") + (gpus.empty() ? "" : fmt::format(", {} x {}", gpus.size(), gpus.front().name));
}

Strings machine_lines(const RunHeader& header) {
  std::map<std::string, Strings> kinds;
  for (const auto& node : header.nodes) kinds[node_summary(node)].push_back(node.name);
  Strings lines{fmt::format("{}, started {}{}", header.name, header.started,
                            header.job_id.empty() ? "" : ", job " + header.job_id)};
  for (const auto& [kind, names] : kinds)
    lines.push_back((names.size() > 4 ? count_of(names.size(), "node") : join(names, ", ")) + ": " + kind);
  for (const auto& stack : header.stacks) {
    Strings versions;
    for (const auto& [name, version] : stack.software) versions.push_back(name + " " + version);
    lines.push_back((stack.name == "default" ? "" : "stack " + stack.name + ": ") + join(versions, "; "));
  }
  std::erase(lines, "");
  return lines;
}

Strings label_lines(const std::vector<CellRecord>& cells) {
  std::map<std::string, std::size_t> skips;
  std::map<std::string, std::set<std::string>> labels;
  for (const auto& cell : cells) {
    std::set<std::string> reasons;
    for (const auto& result : cell.results) {
      for (const auto& label : result.labels) labels[label].insert(result.suite);
      reasons.merge(skip_reasons(result));
    }
    for (const auto& reason : reasons) ++skips[reason];
  }
  for (const auto shown_in_grid : {Label::no_peer, Label::busy_gpu, Label::throttled_gpu})
    labels.erase(to_string(shown_in_grid));
  Strings lines;
  for (const auto& [label, suites] : labels) lines.push_back(join({suites.begin(), suites.end()}, ", ") + ": " + label);
  for (const auto& [reason, count] : skips)
    lines.push_back(fmt::format("Skipped in {}: {}.", count_of(count, "cell"), reason));
  return lines;
}

Strings cells_not_run(const Run& run) {
  const auto launched = launches_by_id(run);
  auto ids = run.header.planned;
  std::erase_if(ids, [&](const std::string& id) { return launched.contains(id); });
  return ids;
}

Strings launch_lines(const Rounds& launches, const std::string& suite) {
  Strings lines;
  for (std::size_t i = 0; launches.size() > 1 && i < launches.size(); ++i) {
    const auto* result = find_result(*launches[i], suite);
    if (result == nullptr) continue;
    lines.emplace_back(trim(fmt::format("launch {}{}: {} {}", i + 1, launches[i]->retry ? " (retry)" : "",
                                        status_word(*result), headline_of(*result))));
  }
  return lines;
}

std::vector<Recommendation> recommendations(const Run& run, const JudgedRun& judged) {
  std::vector<Recommendation> found;
  if (run.header.sweep.covers_nodes() || !run.header.nightly.baseline.empty()) return found;
  std::unordered_set<std::string_view> passed;
  for (const auto& cell : judged.cells) {
    if (can_be_recommended(cell)) passed.insert(cell.id);
  }
  for (auto& [shape, cells] : passing_by_shape(run)) {
    std::erase_if(cells, [&](const Rounds& rounds) {
      return !passed.contains(rounds.front()->id) ||
             !std::ranges::all_of(rounds, [](const CellRecord* round) { return can_be_recommended(*round); });
    });
    const auto fastest = fastest_with_ties(cells);
    if (fastest.empty()) continue;
    found.push_back({shape, {}, fastest.front().front()->script});
    for (const auto& rounds : fastest) found.back().fastest.push_back(rounds.front()->id);
  }
  return found;
}

std::string ties_line(const Recommendation& recommendation) {
  const Strings ties(recommendation.fastest.begin() + 1, recommendation.fastest.end());
  return ties.empty() ? "" : "Tied with " + name_a_few(ties, 8);
}

}  // namespace launchmatrix
