#include "results/verdict/acceptance/acceptance.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "results/verdict/acceptance/limit_checks.hpp"

namespace launchmatrix {
namespace {

struct HeadlineWarning {
  CauseId cause;
  const char* text;
};

/// The warnings that the verdict line repeats, by cause. All but the last are failures unless `expect` names them.
constexpr std::array<HeadlineWarning, 7> headline_warnings{{
    {"gpu-hardware-fault", "a GPU had a hardware fault"},
    {"fabric-manager", "NVLink SHARP did not start"},
    {"sockets-despite-rdma", "NCCL used sockets between nodes that have RDMA"},
    {"host-staging-despite-nvlink", "NCCL staged data through the host between NVLink peers"},
    {"pcie-link-narrowed", "a GPU's PCIe link was narrowed"},
    {"gpu-throttled", "a GPU was throttled"},
    {"gpu-busy", "another process was on a GPU"},
}};

void remark_on_warnings(const Run& run, Assessment& assessment) {
  std::map<std::string_view, std::set<std::string_view>> cells_by_cause;
  for (const auto& launch : run.launches) {
    for (const auto& result : launch.results) {
      for (const auto& finding : result.findings) {
        if (finding.severity == Severity::warning) cells_by_cause[finding.cause].insert(launch.id);
      }
    }
  }
  for (const auto& [cause, text] : headline_warnings) {
    if (const auto count = cells_by_cause[cause.name()].size(); count > 0)
      assessment.remarks.push_back(fmt::format("Warning: {} in {}.", text, count_of(count, "cell")));
  }
}

}  // namespace

void assess_acceptance(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment) {
  assess_limits(run, assessment);
  remark_on_warnings(run, assessment);
  assess_health(run, assessment);
  assess_ceilings(run, cells, assessment);
}

std::map<std::string, std::size_t> unused_gpus(const Run& run) {
  std::set<std::string_view> used;
  for (const auto& launch : run.launches) {
    const auto* eigen = find_result(launch, "eigen");
    for (const auto& rank : launch.ranks) {
      used.insert(rank.gpu);
      if (eigen == nullptr || eigen->status != Status::pass) continue;
      for (const auto& gpu : rank.gpus) used.insert(gpu.uuid);
    }
  }
  std::map<std::string, std::size_t> counts;
  for (const auto& node : run.header.nodes) {
    const auto& gpus = node.worker.gpus;
    const auto unused = std::ranges::count_if(gpus, [&](const Gpu& gpu) { return !used.contains(gpu.uuid); });
    if (unused > 0 && unused < std::ssize(gpus)) counts[node.name] = unused;
  }
  return counts;
}

std::map<std::string, std::string> unfit_nodes(const Run& run) {
  const Nodes& nodes = run.header.nodes;
  std::map<std::string, std::string> reasons;
  for (const auto& [host, errors] : new_ecc_errors_by_host(run)) {
    if (const Node* node = find_host(nodes, host))
      reasons[node->name] = fmt::format("had {} during the run", count_of(errors, "uncorrected ECC error"));
  }
  for (const auto& limit : run.header.limits) {
    if (!limit.suite.empty()) continue;
    for (const auto& seen : check_nodes(limit, {}, nodes).observations) {
      if (!seen.met) reasons.emplace(seen.nodes, fmt::format("has {}, and the limit is {}", seen.found, limit.text));
    }
  }
  return reasons;
}

}  // namespace launchmatrix
