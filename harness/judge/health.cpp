#include <fmt/format.h>

#include <set>

#include "harness/judge/judge.hpp"

namespace launchmatrix {
namespace {

/// Shorter thermal throttling does not move the median of a launch that takes seconds.
constexpr std::uint64_t min_hot_ms = 10;

std::string gpu_and_host(const Rank& rank) { return fmt::format("{} on {}", short_uuid(rank.gpu), rank.host); }

/// Why the GPU was throttled, or empty. The power cap does not count, since a healthy GPU reaches it under load.
std::string throttled_by(const GpuHealth& before, const GpuHealth& after) {
  if (before.too_hot_ms && after.too_hot_ms >= *before.too_hot_ms + min_hot_ms) return by_heat;
  for (const char* reason : {by_heat, by_power_brake}) {
    if (has(before.held_back_by, reason) || has(after.held_back_by, reason)) return reason;
  }
  // The driver reports a hardware slowdown briefly whenever the clocks change, so both readings must show it.
  return &before != &after && has(before.held_back_by, by_hardware) && has(after.held_back_by, by_hardware)
             ? by_hardware
             : "";
}

/// A lower bound on how many of `pids` are foreign. `ranks` are the launch's ranks on the host of `reader`.
std::ptrdiff_t count_foreign_processes(const std::vector<int>& pids, const Rank& reader,
                                       const std::vector<const Rank*>& ranks, bool mps_asked) {
  // The reader uses the GPU, so it finds itself unless the driver numbers processes in another namespace.
  const bool same_numbers = has(pids, reader.pid);
  std::ptrdiff_t own = 0;
  bool has_server = false;
  for (const Rank* rank : ranks) {
    const bool can_tell = same_numbers && rank->pid_namespace == reader.pid_namespace;
    // A rank may hold a context on any GPU that it sees.
    const bool may_be_there = rank->gpus.empty() || has(uuids_of(rank->gpus), reader.gpu);
    own += (can_tell ? has(pids, rank->pid) : may_be_there) ? 1 : 0;
    has_server = has_server || rank->mps.value_or(mps_asked);
  }
  return std::ssize(pids) - own - (has_server ? 1 : 0);
}

}  // namespace

Findings judge_health(const Launch& launch, const std::vector<const Rank*>& ranks) {
  Findings findings;
  const auto report = [&](CauseId cause, std::string evidence) {
    findings.push_back(make_finding(cause, std::move(evidence), Confidence::certain, launch.severity_of(cause)));
  };
  for (const Rank* rank : ranks) {
    const auto readings = health_readings(*rank);
    if (readings.empty()) continue;
    const GpuHealth& before = readings.front();
    const GpuHealth& after = readings.back();
    const auto gpu = gpu_and_host(*rank);
    if (const auto errors = new_ecc_errors(before, after); errors > 0) {
      findings.push_back(make_finding("gpu-hardware-fault", fmt::format("{} had {} during the launch.", gpu,
                                                                        count_of(errors, "uncorrected ECC error"))));
    } else if (const auto old = after.uncorrected_ecc.value_or(0); old > 0) {
      report("gpu-hardware-fault",
             fmt::format("{} has had {} since the driver was loaded.", gpu, count_of(old, "uncorrected ECC error")));
    }
    if (const auto reason = throttled_by(before, after); !reason.empty())
      report("gpu-throttled", fmt::format("{} was held back by {}.", gpu, reason));
    if (const int width = working_width(before, after); width > 0 && width < after.pcie_full_width)
      report("pcie-link-narrowed",
             fmt::format("The PCIe link of {} ran at x{} of x{}.", gpu, width, after.pcie_full_width));
  }
  return fold_by_cause(findings);
}

Findings judge_other_processes(std::span<const Launch> launches, const std::vector<const Rank*>& ranks) {
  const bool mps_asked = std::ranges::any_of(launches, [](const Launch& launch) { return launch.mps != Mps::off; });
  std::map<std::string_view, std::vector<const Rank*>> by_host;
  for (const Rank* rank : ranks) by_host[rank->host].push_back(rank);
  Findings findings;
  std::set<std::string_view> named;
  for (const Rank* rank : ranks) {
    std::ptrdiff_t most = 0;
    for (const auto& reading : rank->health) {
      if (reading.processes)
        most = std::max(most, count_foreign_processes(*reading.processes, *rank, by_host[rank->host], mps_asked));
    }
    if (most == 0 || !named.insert(rank->gpu).second) continue;
    findings.push_back(make_finding(
        "gpu-busy",
        fmt::format("{} also held {} other {}.", gpu_and_host(*rank), most, most == 1 ? "process" : "processes"),
        Confidence::certain, Severity::warning));
  }
  return fold_by_cause(findings);
}

}  // namespace launchmatrix
