#include <fmt/format.h>

#include <set>

#include "results/compare/speed.hpp"
#include "results/verdict/acceptance/acceptance.hpp"
#include "results/verdict/acceptance/limit_checks.hpp"
#include "support/host_list.hpp"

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
        make_finding(limit.kind == LimitKind::gpus_per_node ? CauseId("gpu-missing") : CauseId("below-limit"),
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

/// Adds an unproven claim for the nodes and GPUs on which no speed limit was measured. A sweep checks that itself.
void claim_nodes_reached(const Run& run, Assessment& assessment) {
  const auto& limits = run.header.limits;
  if (assessment.speed_judged.empty() || run.header.sweep.covers_nodes()) return;
  auto unreached = list_of<std::set<std::string>>(run.header.nodes, &Node::name);
  for (const auto& launch : run.launches) {
    if (!assessment.speed_judged.contains(launch.id)) continue;
    for (const auto& node : launch.nodes) unreached.erase(node);
    for (const auto& host : hosts_of(launch)) unreached.erase(host);
  }
  if (!unreached.empty()) {
    const auto hosts = format_host_list({unreached.begin(), unreached.end()});
    assessment.claims.push_back(
        Claim::unproven(Claim::Kind::node, hosts, fmt::format("No limit was measured on {}. Add --each-node.", hosts)));
  }
  // A limit that names the ranks' number or mask is about those ranks alone.
  const auto is_about_all_gpus = [](const Limit& limit) {
    return !limit.figures.empty() && !limit.cells.contains("tasks_per_node") && !limit.cells.contains("mask");
  };
  if (std::ranges::none_of(limits, is_about_all_gpus)) return;
  std::map<std::size_t, Strings> by_count;
  for (const auto& [node, count] : unused_gpus(run)) by_count[count].push_back(node);
  for (const auto& [count, nodes] : by_count) {
    assessment.claims.push_back(Claim::unproven(
        Claim::Kind::gpu, format_host_list(nodes),
        fmt::format(
            "On {}, {} had no rank, and so no limit was measured there. Add a cell with a task for each GPU, or "
            "name `tasks_per_node` in the limits.",
            format_host_list(nodes), count_of(count, "GPU"))));
  }
}

/// Adds the limit's claim and findings, and gives its row of the report's table.
Strings assess_limit(const Limit& limit, const SelectedCells& selected, const RunHeader& header,
                     Assessment& assessment) {
  constexpr auto kind = Claim::Kind::limit;
  auto check = !limit.figures.empty()               ? check_figures(limit, selected)
               : limit.kind == LimitKind::transport ? check_transport(limit, selected)
                                                    : check_nodes(limit, selected, header.nodes);
  assessment.skipped_under_limit.merge(check.skipped);
  auto& observations = check.observations;
  if (observations.empty()) {
    const auto why = limit.kind == LimitKind::transport && !selected.empty() && !check.unmeasured.empty()
                         ? "it has none for " + name_a_few(check.unmeasured)
                         : why_unmatched(limit, selected, header);
    assessment.claims.push_back(Claim::unproven(
        kind, limit.text, fmt::format("No measurement matches the limit \"{}\": {}.", limit.text, why)));
    return {"UNMATCHED", limit.text, "-", "-"};
  }
  for (const auto& observation : observations) {
    if (!limit.figures.empty()) assessment.speed_judged.insert(observation.cell->id);
  }
  assessment.to_measure_again.merge(check.to_measure_again);
  std::ranges::stable_sort(observations, {},
                           [](const LimitObservation& each) { return std::pair(each.met, -each.badness); });
  add_misses(limit, observations, assessment);

  const LimitObservation& worst = observations.front();
  std::string result = check.spikes == 0 ? "met" : "met but for " + count_of(check.spikes, "spike");
  auto claim = Claim::proven(kind, limit.text);
  if (const auto misses = std::ranges::count(observations, false, &LimitObservation::met); misses > 0) {
    result = fmt::format("MISSED {} of {}", misses, observations.size());
    claim = Claim::failed(kind, limit.text, fmt::format("Found {} on {}.", worst.found, where_observed(worst)));
  } else if (!check.unmeasured.empty()) {
    result = "PARTLY MATCHED";
    claim = Claim::unproven(
        kind, limit.text,
        fmt::format("The limit \"{}\" has no measurement for {}.", limit.text, name_a_few(check.unmeasured)));
  } else if (!check.doubts.empty()) {
    result = "UNSETTLED";
    claim = Claim::unproven(kind, limit.text,
                            fmt::format("The limit \"{}\" is not settled: {}.", limit.text, check.doubts.front()));
  }
  assessment.claims.push_back(std::move(claim));
  return {result, limit.text, worst.found,
          where_observed(worst) + (limit.suite.empty() ? "" : " in " + worst.cell->id)};
}

}  // namespace

void note_skipped_cells(const Limit& limit, const SelectedCells& cells,
                        const std::function<bool(const Shape&)>& would_measure, LimitCheck& check) {
  for (const Rounds* rounds : cells) {
    const CellRecord& cell = *rounds->front();
    const auto* result = find_result(cell, limit.suite);
    if (result == nullptr || result->status != Status::skip) continue;
    // `nodes: all`, and any cell with several jobs, can have peers.
    const auto count = [&](const char* axis) { return parse_int(lookup(cell.axes, axis).value_or("")).value_or(2); };
    const bool has_jobs = lookup(cell.axes, "jobs").value_or("none") != "none";
    if (!would_measure({.nodes = count("nodes"), .max_ranks_on_a_node = has_jobs ? 2 : count("tasks_per_node")}))
      continue;
    check.unmeasured.push_back(fmt::format("{} (skipped: {})", cell.id, result->reason));
    check.skipped.insert(cell.id);
  }
}

void assess_limits(const Run& run, Assessment& assessment) {
  const auto& limits = run.header.limits;
  if (limits.empty()) return;
  const auto cells = rounds_by_cell(run);
  Section section{.title = "Limits", .table = {{"result", "limit", "worst", "where"}}};
  std::size_t met = 0;
  for (const auto& limit : limits) {
    section.table.push_back(assess_limit(limit, select_cells(limit, cells), run.header, assessment));
    met += assessment.claims.back().state == Claim::State::proven ? 1 : 0;
  }
  claim_nodes_reached(run, assessment);
  assessment.remarks.push_back(fmt::format("{} of {} met.", met, count_of(limits.size(), "limit")));
  assessment.sections.push_back(std::move(section));
}

}  // namespace launchmatrix
