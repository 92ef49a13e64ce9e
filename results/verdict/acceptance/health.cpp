// The GPUs' health over a whole run. What one launch shows is judged in harness/judge/health.cpp.
#include <fmt/format.h>

#include <set>

#include "results/verdict/acceptance/acceptance.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
namespace {

/// With more GPUs than this, the table keeps those that have something to show.
constexpr std::size_t max_healthy_rows = 8;

struct GpuHistory {
  const GpuHealth* first = nullptr;
  const GpuHealth* last = nullptr;
  // Uncorrected errors. Their count starts again when the driver is loaded, so the first and last reading can hide
  // some.
  const GpuHealth* last_counted = nullptr;
  std::uint64_t max_ecc_in_a_launch = 0;
  std::uint64_t max_ecc_between_launches = 0;
  std::set<std::string> held_back_by;
  int narrowest_link = 0;

  void add(const GpuHealth& before, const GpuHealth& after) {
    if (first == nullptr) first = &before;
    last = &after;
    max_ecc_in_a_launch = std::max(max_ecc_in_a_launch, new_ecc_errors(before, after));
    if (last_counted != nullptr)
      max_ecc_between_launches = std::max(max_ecc_between_launches, new_ecc_errors(*last_counted, before));
    if (after.uncorrected_ecc) last_counted = &after;
    for (const auto* reading : {&before, &after})
      held_back_by.insert(reading->held_back_by.begin(), reading->held_back_by.end());
    const int width = working_width(before, after);
    if (narrowest_link == 0 || (width > 0 && width < narrowest_link)) narrowest_link = width;
  }

  std::uint64_t ecc_errors() const {
    return std::max({new_ecc_errors(*first, *last), max_ecc_in_a_launch, max_ecc_between_launches});
  }

  bool has_news() const {
    return ecc_errors() > 0 || last->uncorrected_ecc > 0U || last->corrected_ecc != first->corrected_ecc ||
           !held_back_by.empty() || narrowest_link < last->pcie_full_width;
  }
};

std::string count_change(const std::optional<std::uint64_t>& before, const std::optional<std::uint64_t>& after) {
  if (!before || !after) return "not read";
  return *before == *after ? std::to_string(*after) : fmt::format("{} to {}", *before, *after);
}

struct RunHealth {
  std::map<std::pair<std::string, std::string>, GpuHistory> gpus;          ///< by host and UUID
  std::map<std::pair<std::string, std::string>, const GpuHealth*> unread;  ///< those that no launch could read
};

RunHealth health_of(const Run& run) {
  RunHealth health;
  for (const auto& launch : run.launches) {
    for (const auto& rank : launch.ranks) {
      if (const auto readings = health_readings(rank); !readings.empty()) {
        health.gpus[{rank.host, rank.gpu}].add(readings.front(), readings.back());
      } else if (!rank.health.empty()) {
        health.unread[{rank.host, rank.gpu}] = &rank.health.front();
      }
    }
  }
  std::erase_if(health.unread, [&](const auto& entry) { return health.gpus.contains(entry.first); });
  return health;
}

/// A run that accepts hardware claims that its GPUs are healthy. Any other does so only if NVML stopped answering,
/// which is itself a sign of a sick GPU.
void judge_unread(const RunHeader& header, const RunHealth& health, Section& section, Assessment& assessment) {
  std::map<std::pair<std::string, bool>, Strings> hosts_by_reason;
  for (const auto& [gpu, reading] : health.unread)
    hosts_by_reason[{reading->error, reading->timed_out}].push_back(gpu.first);
  for (const auto& [reason, hosts] : hosts_by_reason) {
    const auto text = fmt::format("Health was not read on {}: {}", format_host_list(hosts), reason.first);
    section.paragraphs.push_back(text + ".");
    const bool is_claimed = reason.second || !header.limits.empty() || header.sweep.is_open_ended();
    if (is_claimed && !has(header.expected_causes, "health-not-read")) {
      assessment.claims.push_back(
          Claim::unproven(Claim::Kind::gpu, format_host_list(hosts), text + " (health-not-read)."));
    } else {
      assessment.remarks.push_back(text + ".");
    }
  }
}

}  // namespace

std::map<std::string, std::uint64_t> new_ecc_errors_by_host(const Run& run) {
  std::map<std::string, std::uint64_t> errors;
  for (const auto& [host_and_uuid, gpu] : health_of(run).gpus) {
    if (gpu.ecc_errors() > 0) errors[host_and_uuid.first] += gpu.ecc_errors();
  }
  return errors;
}

void assess_health(const Run& run, Assessment& assessment) {
  const auto health = health_of(run);
  const auto& [gpus, unread] = health;
  Section section{.title = "GPU health"};
  judge_unread(run.header, health, section, assessment);
  for (const auto& [host_and_uuid, gpu] : gpus) {
    const auto name = fmt::format("{} on {}", short_uuid(host_and_uuid.second), host_and_uuid.first);
    // Errors during a launch have already failed that launch. Unlike old errors, new ones are not excused by `expect`.
    if (gpu.max_ecc_between_launches > 0)
      assessment.run_findings.push_back(make_finding(
          "gpu-hardware-fault",
          fmt::format("{} had {} during the run.", name, count_of(gpu.ecc_errors(), "uncorrected ECC error"))));
    if (gpus.size() > max_healthy_rows && !gpu.has_news()) continue;
    section.table.push_back(
        {name, count_change(gpu.first->uncorrected_ecc, gpu.last->uncorrected_ecc),
         count_change(gpu.first->corrected_ecc, gpu.last->corrected_ecc),
         gpu.narrowest_link == 0 ? "not read"
                                 : fmt::format("x{} of x{}", gpu.narrowest_link, gpu.last->pcie_full_width),
         gpu.held_back_by.empty() ? "nothing" : join({gpu.held_back_by.begin(), gpu.held_back_by.end()}, ", ")});
  }
  if (const auto healthy = gpus.size() - section.table.size(); healthy > 0) {
    section.paragraphs.push_back(fmt::format("{} of {} showed no new ECC error, narrowed link or held-back clock.",
                                             healthy, count_of(gpus.size(), "GPU")));
  }
  if (!section.table.empty())
    section.table.insert(section.table.begin(),
                         {"GPU", "uncorrected ECC", "corrected ECC", "PCIe link", "clocks held back by"});
  if (!gpus.empty() || !unread.empty()) assessment.sections.push_back(std::move(section));
}

}  // namespace launchmatrix
