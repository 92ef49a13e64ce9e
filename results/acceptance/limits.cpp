#include <fmt/format.h>

#include <set>

#include "results/acceptance/limit_checks.hpp"
#include "results/acceptance/parts.hpp"

namespace launchmatrix {
namespace {

SelectedCells select_cells(const Limit& limit, const std::vector<Rounds>& cells) {
  SelectedCells selected;
  for (const auto& rounds : cells) {
    const Axes& axes = rounds.front()->axes;
    if (std::ranges::all_of(limit.cells, [&](const auto& axis) { return has(axis.second, lookup(axes, axis.first)); }))
      selected.push_back(&rounds);
  }
  return selected;
}

std::string where_observed(const LimitObservation& observation) {
  return observation.nodes + (observation.detail.empty() ? "" : " (" + observation.detail + ")");
}

/// `observations` come worst first, and only a cell's worst is a finding.
void add_misses(const Limit& limit, const std::vector<LimitObservation>& observations, Assessment& assessment) {
  std::set<std::string_view> failed;
  for (const auto& miss : observations) {
    if (miss.met || (miss.cell != nullptr && !limit.suite.empty() && !failed.insert(miss.cell->id).second)) continue;
    auto finding =
        make_finding(limit.kind == "gpus_per_node" ? "gpu-missing" : "below-limit",
                     fmt::format("Found {} on {}. The limit: {}.", miss.found, where_observed(miss), limit.text));
    if (miss.cell == nullptr) {
      assessment.run_findings.push_back(std::move(finding));
    } else {
      assessment.findings.push_back({miss.cell->id, miss.suite, std::move(finding)});
    }
  }
}

std::string why_unmatched(const Limit& limit, const SelectedCells& cells, const RunHeader& header) {
  if (header.host_only && limit.cells.contains("memory") && !has(limit.cells.at("memory"), "host"))
    return "the run used host memory, and the limit does not say `memory: host`";
  if (limit.suite.empty() &&
      std::ranges::all_of(header.nodes, [](const Node& node) { return node.worker.gpus.empty(); }))
    return "no node's survey shows a GPU, which it looks for only if a cell uses one";
  if (limit.suite.empty() && (limit.cells.empty() || !cells.empty())) return "no node's survey shows it";
  if (cells.empty()) return "it selects no cell that ran";
  return fmt::format("no cell that it selects passed {} with {}", limit.suite,
                     limit.sizes.empty() && !limit.figures.empty() ? "that metric" : "a peer and such a figure");
}

}  // namespace

void assess_limits(const Run& run, Assessment& assessment) {
  const auto& limits = run.header.limits;
  if (limits.empty()) return;
  const auto cells = rounds_by_cell(run);
  Section section{.title = "Limits", .table = {{"result", "limit", "worst", "where"}}};
  std::size_t met = 0;
  for (const auto& limit : limits) {
    const auto selected = select_cells(limit, cells);
    auto [observations, unmeasured] = !limit.figures.empty()      ? check_figures(limit, selected)
                                      : limit.kind == "transport" ? check_transport(limit, selected)
                                                                  : check_nodes(limit, selected, run.header.nodes);
    if (observations.empty()) {
      assessment.gaps.push_back(fmt::format("No measurement matches the limit \"{}\": {}.", limit.text,
                                            why_unmatched(limit, selected, run.header)));
      section.table.push_back({"UNMATCHED", limit.text, "-", "-"});
      continue;
    }
    if (!unmeasured.empty())
      assessment.gaps.push_back(
          fmt::format("The limit \"{}\" has no measurement for {}.", limit.text, name_a_few(unmeasured)));
    assessment.judged_speed = assessment.judged_speed || !limit.figures.empty();
    std::ranges::stable_sort(observations, {},
                             [](const LimitObservation& each) { return std::pair(each.met, -each.badness); });
    add_misses(limit, observations, assessment);

    const LimitObservation& worst = observations.front();
    const auto misses = std::ranges::count(observations, false, &LimitObservation::met);
    met += misses == 0 && unmeasured.empty() ? 1 : 0;
    section.table.push_back({misses > 0           ? fmt::format("MISSED {} of {}", misses, observations.size())
                             : unmeasured.empty() ? "met"
                                                  : "PARTLY MATCHED",
                             limit.text, worst.found,
                             where_observed(worst) + (limit.suite.empty() ? "" : " in " + worst.cell->id)});
  }
  assessment.remarks.push_back(fmt::format("{} of {} met.", met, count_of(limits.size(), "limit")));
  assessment.sections.push_back(std::move(section));
}

}  // namespace launchmatrix
