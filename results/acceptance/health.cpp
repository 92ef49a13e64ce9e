// The GPUs' health over a whole run. What one launch shows is judged in harness/verdict/health.cpp.
#include <fmt/core.h>

#include <set>

#include "results/acceptance/parts.hpp"

namespace launchmatrix {
namespace {

/// With more GPUs than this, the table keeps those that have something to show.
constexpr std::size_t most_healthy_rows = 8;

struct GpuHistory {
  const GpuHealth* first = nullptr;
  const GpuHealth* last = nullptr;
  std::uint64_t ecc_in_launches = 0;  ///< uncorrected errors that failed a launch already
  std::set<std::string> held_back_by;
  int narrowest_link = 0;

  void add(const GpuHealth& before, const GpuHealth& after) {
    if (first == nullptr) first = &before;
    last = &after;
    ecc_in_launches += new_ecc_errors(before, after);
    for (const auto* reading : {&before, &after})
      held_back_by.insert(reading->held_back_by.begin(), reading->held_back_by.end());
    const int width = working_width(before, after);
    if (narrowest_link == 0 || (width > 0 && width < narrowest_link)) narrowest_link = width;
  }

  bool has_news() const {
    return last->uncorrected_ecc > 0U || last->corrected_ecc != first->corrected_ecc || !held_back_by.empty() ||
           narrowest_link < last->pcie_full_width;
  }
};

std::string count_change(const std::optional<std::uint64_t>& before, const std::optional<std::uint64_t>& after) {
  if (!before || !after) return "not read";
  return *before == *after ? std::to_string(*after) : fmt::format("{} to {}", *before, *after);
}

void judge_ecc(const std::string& name, const GpuHistory& gpu, Assessment& assessment) {
  if (const auto errors = new_ecc_errors(*gpu.first, *gpu.last); errors > gpu.ecc_in_launches) {
    assessment.run_findings.push_back(
        make_finding("gpu-hardware-fault",
                     fmt::format("{} had {} during the run.", name, count_of(errors, "uncorrected ECC error"))));
  } else if (const auto old = gpu.first->uncorrected_ecc.value_or(0); old > 0) {
    assessment.run_findings.push_back(make_finding(
        "gpu-hardware-fault", fmt::format("{} had {} before the run.", name, count_of(old, "uncorrected ECC error")),
        Confidence::certain, Severity::warning));
  }
}

}  // namespace

void assess_health(const Run& run, Assessment& assessment) {
  std::map<std::pair<std::string, std::string>, GpuHistory> gpus;
  std::map<std::string, std::set<std::string>> unread;
  for (const auto& launch : run.launches) {
    for (const auto& rank : launch.ranks) {
      if (const auto readings = health_readings(rank); !readings.empty()) {
        gpus[{rank.host, rank.gpu}].add(readings.front(), readings.back());
      } else if (!rank.health.empty()) {
        unread[rank.health.front().error].insert(rank.host);
      }
    }
  }
  Section section{.title = "GPU health"};
  for (const auto& [reason, hosts] : unread) {
    section.paragraphs.push_back(
        fmt::format("Health was not read on {}: {}.", name_a_few({hosts.begin(), hosts.end()}), reason));
  }
  for (const auto& [place, gpu] : gpus) {
    const auto name = fmt::format("{} on {}", short_uuid(place.second), place.first);
    judge_ecc(name, gpu, assessment);
    if (gpus.size() > most_healthy_rows && !gpu.has_news()) continue;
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
