#include "harness/judge/judge.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

#include "harness/judge/blame.hpp"
#include "harness/judge/placement/placement.hpp"
#include "results/causes/causes.hpp"
#include "results/record/links.hpp"

namespace launchmatrix {
namespace {

Shape shape_of(const Launch& launch, const RankRecords& ranks, bool uses_mpi) {
  std::map<std::string, int> by_host;
  int most = 0;
  for (const auto& rank : ranks) most = std::max(most, ++by_host[rank.host]);
  return {static_cast<int>(by_host.size()), most, launch.uses_gpus(), uses_mpi};
}

const SuiteProgress& progress_in(const RankRecord& rank, const std::string& suite) {
  static const SuiteProgress none;
  const auto found = rank.suites.find(suite);
  return found == rank.suites.end() ? none : found->second;
}

/// A finding if a rank's record lacks a planned check, or a planned series lacks a size.
Findings missing_parts(const SuiteResult& result, const RankRecords& ranks, const Shape& shape,
                       const Workload& workload) {
  for (const auto& check : planned_checks(result.suite, shape)) {
    for (const auto& rank : ranks) {
      if (has(progress_in(rank, result.suite).checks, check)) continue;
      return {make_finding("incomplete-results",
                           fmt::format("The check {} is missing from the record of {}.", check, name_of(rank)))};
    }
  }
  std::set<std::pair<std::string, std::size_t>> reported;
  for (const auto& point : result.points) {
    if (!point.skipped.empty() || (point.time_us > 0 && std::isfinite(point.time_us)))
      reported.emplace(point.benchmark, point.bytes);
  }
  for (const auto& series : planned_series(result.suite, shape, workload)) {
    for (const auto bytes : workload.sizes) {
      if (reported.contains({series.name, bytes})) continue;
      return {make_finding("incomplete-results",
                           fmt::format("There is no figure for {} at {}.", series.name, format_size(bytes)))};
    }
  }
  if (!result.points.empty() &&
      std::ranges::all_of(result.points, [](const Point& point) { return point.is_skipped_for(Skip::does_not_fit); })) {
    return {make_finding(shape.uses_gpus ? CauseId("gpu-oom") : CauseId("host-oom"),
                         "None of the sizes fits in free memory.")};
  }
  return {};
}

SuiteResult collect_result(const std::string& suite, const Launch& launch, const RankRecords& ranks,
                           const Shape& shape) {
  SuiteResult result{.suite = suite, .status = Status::pass};
  if (!launch.uses_gpus()) result.add_label(to_string(Label::host_memory));
  if (!ranks.empty() && !has_peers(suite, shape)) result.add_label(to_string(Label::no_peer));
  for (const auto& rank : ranks) {
    if (rank.simulated && launch.uses_gpus()) result.add_label(to_string(Label::simulated_gpus));
    const auto& progress = progress_in(rank, suite);
    for (const auto& text : progress.labels) result.add_label(text);
    if (result.points.empty()) result.points = progress.points;
  }
  return result;
}

/// The log's findings that are worth reporting for a launch that ended cleanly.
Findings log_warnings(const Launch& launch, const Outcome& outcome) {
  Findings kept;
  for (auto finding : outcome.log) {
    if (finding.severity == Severity::note || finding.confidence == Confidence::possible ||
        is_symptom_only(finding.cause))
      continue;
    // Two causes stay errors: an unsatisfied GPU binding, after which Slurm runs the step on other GPUs, and a hardware
    // fault. The others become warnings, since the checks passed.
    const bool is_sick =
        finding.cause == CauseId("gpu-hardware-fault") && launch.severity_of("gpu-hardware-fault") == Severity::error;
    if (finding.cause != CauseId("gpu-bind-unsatisfied") && !is_sick) finding.severity = Severity::warning;
    kept.push_back(std::move(finding));
  }
  return kept;
}

bool ended_cleanly(const Outcome& outcome) {
  return outcome.status == 0 && outcome.timed_out_after_s == 0 && outcome.obstacles.empty() && !outcome.ranks.empty() &&
         std::ranges::all_of(
             outcome.ranks, [](const RankRecord& rank) { return rank.closed && rank.exit_code == 0 && !rank.stopped; });
}

}  // namespace

void add_findings(SuiteResult& result, const Findings& findings) {
  append(result.findings, findings);
  result.findings = fold_by_cause(result.findings);
  if (has_error(findings)) result.status = Status::fail;
  if (has_cause(findings, "gpu-busy")) result.add_label(to_string(Label::busy_gpu));
  if (has_cause(findings, "gpu-throttled")) result.add_label(to_string(Label::throttled_gpu));
}

std::vector<SuiteResult> judge_suites(const Launch& launch, const Nodes& nodes, const Workload& workload,
                                      const Outcome& outcome, bool uses_mpi) {
  const auto& ranks = outcome.ranks;
  const Shape shape = shape_of(launch, ranks, uses_mpi);
  const bool started = !ranks.empty() && std::ranges::all_of(ranks, [&](const RankRecord& rank) {
    return rank.placed && (!uses_mpi || rank.world_size > 0);
  });
  // Findings about the whole launch, which every suite gets.
  auto common = started ? judge_placement(launch, nodes, ranks) : blame(launch, outcome, "");
  bool launch_is_wrong = has_error(common);

  std::vector<SuiteResult> results;
  bool broke = !started;
  for (const auto& suite : workload.suites) {
    if (broke && !launch_is_wrong) break;
    auto& result = results.emplace_back(collect_result(suite, launch, ranks, shape));
    if (broke) continue;
    broke = !std::ranges::all_of(ranks, [&](const RankRecord& rank) { return progress_in(rank, suite).finished; });
    add_findings(result, broke ? blame(launch, outcome, suite) : explain_faults(launch, ranks, suite));
    if (has_cause(result.findings, "unkillable-rank")) {  // nothing more may be launched on that node
      append(common, result.findings);
      launch_is_wrong = true;
    }
    if (result.status == Status::pass && !launch_is_wrong)
      add_findings(result, missing_parts(result, ranks, shape, workload));
    if (suite == "nccl") add_findings(result, judge_transports(launch, nodes, ranks, result.labels));
  }
  if (!broke) {
    const bool clean = ended_cleanly(outcome) && std::ranges::all_of(ranks, &RankRecord::worker_done);
    auto ending = clean ? log_warnings(launch, outcome) : blame(launch, outcome, "");
    // Drop the log's warnings, which repeat a fault that a suite has reported.
    if (std::ranges::any_of(ranks, [](const RankRecord& rank) { return !rank.faults.empty(); }))
      std::erase_if(ending, [](const Finding& finding) { return !is_error(finding); });
    append(common, ending);
  }
  // Obstacles come first, since they explain other findings: for example, ranks of a dead daemon are not MPS clients.
  common.insert(common.begin(), outcome.obstacles.begin(), outcome.obstacles.end());
  append(common, judge_health(launch, pointers_to(ranks)));
  // With concurrent jobs, `judge_neighbours` checks for foreign processes, since it knows the ranks of all jobs.
  if (launch.sharing != Launch::Sharing::beside_jobs)
    append(common, judge_other_processes({&launch, 1}, pointers_to(ranks)));
  for (auto& result : results) {
    // The launch's own faults come first, since they may be why a suite failed.
    auto own = std::exchange(result.findings, {});
    add_findings(result, common);
    add_findings(result, own);
  }
  return results;
}

Findings judge_program_launch(const Launch& launch, const Nodes& nodes, const Outcome& outcome) {
  if (ended_cleanly(outcome)) return judge_placement(launch, nodes, outcome.ranks);
  auto ended = outcome;
  for (auto& rank : ended.ranks) {
    rank.worker_done = rank.closed;
    rank.activity = "the program";
  }
  auto findings = blame(launch, ended, "");
  const bool by_signal =
      std::ranges::any_of(ended.ranks, [](const RankRecord& rank) { return rank.signal != 0 && !rank.stopped; });
  if (findings.front().cause == CauseId("crash") && !by_signal)
    findings = {make_finding("program-failed", findings.front().evidence)};
  return findings;
}

std::vector<Rank> ranks_of(const RankRecords& records, const Nodes& nodes) {
  const auto by_host = index_by_host(nodes);
  std::vector<Rank> ranks(records.begin(), records.end());
  for (auto& rank : ranks) {
    const Node* node = node_at(by_host, rank.host);
    rank.cores = count_cores(node, rank.cpus);
    if (node != nullptr) rank.numa_nodes = numa_nodes_of(*node, rank.cpus);
  }
  return ranks;
}

}  // namespace launchmatrix
