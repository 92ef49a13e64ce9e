
#include <fmt/format.h>

#include "harness/judge/judge.hpp"
#include "results/compare/speed.hpp"
#include "support/index_set.hpp"

namespace launchmatrix {
namespace {

void judge_pair(const Rank& first, const Rank& second, const std::vector<Launch>& launches, const Node* node,
                std::size_t ranks_on_node, Findings& findings) {
  const Launch& one = launches[first.job - 1];
  const Launch& other = launches[second.job - 1];
  const auto both = fmt::format("On {}, rank {} of job {} and rank {} of job {} both use", first.host, first.rank,
                                first.job, second.rank, second.job);
  if (!first.gpu.empty() && first.gpu == second.gpu) {
    // Sharing is intended if there are more ranks than GPUs, or both masks list the same GPUs.
    const auto gpus = node != nullptr ? node->worker.gpus.size() : first.granted.size();
    const bool asked = ranks_on_node > gpus || (one.mask == other.mask && starts_with_digit(one.mask));
    findings.push_back(make_finding("ranks-share-one-gpu", fmt::format("{} {}.", both, short_uuid(first.gpu)),
                                    Confidence::certain, asked ? Severity::warning : Severity::error));
  }
  const auto cpus = parse_indices(first.cpus);
  const auto held = node != nullptr ? parse_indices(join(node->core_cpus, ",")).size() : 0;
  const bool roomy = first.cpus == second.cpus && (cpus.size() == held || cpus.size() >= ranks_on_node);
  const bool exclusive = one.binds_to(CpuBind::cores) && other.binds_to(CpuBind::cores);
  if ((exclusive || !roomy) && intersects(second.cpus, cpus)) {
    findings.push_back(make_finding("cpu-overlap", fmt::format("{} CPUs {}.", both, first.cpus), Confidence::certain,
                                    exclusive ? Severity::error : Severity::warning));
  }
}

}  // namespace

Findings judge_neighbours(const std::vector<Launch>& launches, const std::vector<Rank>& ranks, const Nodes& nodes) {
  std::map<std::string, std::vector<const Rank*>> by_host;
  for (const auto& rank : ranks) by_host[rank.host].push_back(&rank);
  auto findings = launches.empty() ? Findings() : judge_other_processes(launches, pointers_to(ranks));
  for (const auto& [host, on_node] : by_host) {
    const Node* node = find_host(nodes, host);
    for (const auto* first : on_node) {
      for (const auto* second : on_node) {
        if (first->job < second->job) judge_pair(*first, *second, launches, node, on_node.size(), findings);
      }
    }
  }
  return fold_by_cause(findings);
}

SuiteResult merge_jobs(const std::vector<SuiteResult>& alone, const std::vector<SuiteResult>& together) {
  SuiteResult merged{.suite = together.front().suite, .status = Status::pass};
  const bool side_by_side = std::ranges::all_of(together, [](const SuiteResult& each) {
    return each.status == Status::pass && !has(each.labels, to_string(Label::jobs_apart));
  });
  for (std::size_t i = 0; i < together.size(); ++i) {
    const auto job = fmt::format("job {}", i + 1);
    for (const auto* result : {&together[i], &alone[i]}) {
      auto findings = result->findings;
      for (auto& finding : findings)
        finding.evidence = sentence(job) + (result == &alone[i] ? ", alone: " : ": ") + finding.evidence;
      add_findings(merged, findings);
      if (result->status != Status::pass) merged.status = Status::fail;
    }
    std::ranges::copy_if(together[i].labels, std::back_inserter(merged.labels),
                         [&](const auto& label) { return !has(merged.labels, label); });
    for (auto point : together[i].points) {
      if (i > 0) point.benchmark += "@" + replace_all(job, " ", "");
      for (auto& part : point.parts) part.job = static_cast<int>(i) + 1;
      merged.points.push_back(std::move(point));
    }
    for (auto metric : together[i].metrics) {
      metric.name = job + " " + metric.name;
      for (auto& part : metric.parts) part.job = static_cast<int>(i) + 1;
      merged.metrics.push_back(std::move(metric));
    }
    if (const auto ratio = time_ratio(together[i], alone[i]); ratio && side_by_side)
      merged.metrics.push_back({job + " slowdown", *ratio, Better::lower});
  }
  return merged;
}

Findings judge_driven_gpus(const RankRecords& ranks) {
  std::map<std::string, IndexSet> drivers;
  for (const auto& rank : ranks) {
    for (const auto& gpu : rank.gpus) drivers[gpu.uuid].insert(rank.rank);
  }
  Findings findings;
  for (const auto& [uuid, numbers] : drivers) {
    if (numbers.size() < 2) continue;
    findings.push_back(make_finding("gpu-oversubscribed",
                                    fmt::format("Ranks {} all drive {}.", format_indices(numbers), short_uuid(uuid)),
                                    Confidence::certain, Severity::warning));
  }
  return fold_by_cause(findings);
}

}  // namespace launchmatrix
