#include "results/verdict/sweep/assess_sweep.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/host_list.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

void add_slow_findings(const SweepState& sweep_state, Assessment& assessment) {
  for (const auto& cell : sweep_state.cells) {
    std::map<std::pair<NodeIndices, std::string>, const Suspect*> worst;
    for (const auto& suspect : cell.suspects) {
      if (suspect.kind != Suspect::Kind::slow || suspect.state != Suspect::State::confirmed) continue;
      auto& kept = worst.try_emplace({suspect.nodes, suspect.suite}, &suspect).first->second;
      kept = std::ranges::max(kept, &suspect, {}, &Suspect::excess);
    }
    for (const auto& [key, slow] : worst) {
      const bool warns = is_on_shared_node(sweep_state, *slow);
      const auto finding =
          make_finding(slow->nodes.size() == 1 ? CauseId("slow-node") : CauseId("slow-link"),
                       fmt::format("{} {}.{}", join(sweep_state.names_of(slow->nodes), "+"), slow->reason,
                                   warns ? " Other jobs may be running there." : ""),
                       warns ? Confidence::possible : Confidence::likely, warns ? Severity::warning : Severity::error);
      for (const auto& id : slow->cells) assessment.findings.push_back({id, slow->suite, finding});
    }
  }
}

/// The least slowdown that could have been named, for the verdict line.
void describe_resolution(const SweepState& sweep_state, std::size_t width, Assessment& assessment) {
  std::map<std::size_t, double> finest;
  double coarsest = 0;
  for (const auto& cell : sweep_state.cells) {
    if (cell.width != width) continue;
    coarsest = std::max(coarsest, cell.coarsest_resolution);
    for (const auto& [node, least] : cell.resolution)
      finest[node] = std::min(finest.try_emplace(node, least).first->second, least);
    for (const auto& node_set : cell.node_sets) {
      const auto found = cell.resolution.find(node_set.nodes.front());
      if (found != cell.resolution.end() && !std::isinf(found->second)) assessment.speed_judged.insert(node_set.id);
    }
  }
  const auto percent = [](double share) { return std::ceil(100 * share - 0.01); };
  std::map<double, Strings> by_percent;
  for (const auto& [node, least] : finest) by_percent[percent(least)].push_back(sweep_state.nodes[node].name);
  const auto* what = width == 1 ? "" : "pairs of ";
  for (const auto& [least, names] : by_percent) {
    const auto hosts = format_host_list(names);
    assessment.remarks.push_back(
        std::isinf(least)
            ? fmt::format("Too few nodes of one type to compare the speed of {}{}.", what, hosts)
            : fmt::format("Among {}{}, the least slowdown that would show is {:.0f}%{}.", what, hosts, least,
                          percent(coarsest) > least
                              ? fmt::format(", and {:.0f}% in the least sensitive figure", percent(coarsest))
                              : ""));
  }
  if (finest.empty())
    assessment.remarks.push_back(
        fmt::format("No {} was timed, so no slowdown would show.", width == 1 ? "node" : "link"));
}

/// How far the cells of `width` nodes got.
void describe_coverage(const SweepState& sweep_state, std::size_t width, std::size_t node_count, Section& section) {
  std::set<NodeIndices> tested;
  int rounds = 0;
  for (const auto& cell : sweep_state.cells) {
    if (cell.width != width) continue;
    for (const auto& node_set : cell.node_sets) {
      if (node_set.passes + node_set.failures > 0) tested.insert(node_set.nodes);
      for (const auto* launch : node_set.launches) rounds = std::max(rounds, launch->round);
    }
    if (cell.node_sets.size() > 1 &&
        std::ranges::all_of(cell.node_sets, [](const NodeSetResults& one) { return one.failures > 0; }))
      section.paragraphs.push_back(cell.id + " failed wherever it ran, so look for a common cause first.");
  }
  const auto possible = width == 1 ? node_count : node_count * (node_count - 1) / 2;
  section.paragraphs.push_back(fmt::format(
      "{} of {} were tried ({}%), in {}.", tested.size(), count_of(possible, width == 1 ? "node" : "pair"),
      format_figure(100.0 * static_cast<double>(tested.size()) / std::max(static_cast<double>(possible), 1.0)),
      count_of(rounds, "round")));
}

void assess_nodes(const Run& run, const SweepState& sweep_state, Assessment& assessment) {
  const auto& verdicts = assessment.node_verdicts = node_verdicts(run, sweep_state, assessment);
  std::map<NodeStatus, Strings> by_status;
  std::map<std::pair<NodeStatus, std::string>, Strings> by_reason;
  for (const auto& [node, status, reason] : verdicts) {
    by_status[status].push_back(node);
    if (status != NodeStatus::pass) by_reason[{status, reason}].push_back(node);
  }
  Section section{
      .title = "Nodes",
      .paragraphs = {fmt::format("{} passed, {} failed, {} untested.", by_status[NodeStatus::pass].size(),
                                 by_status[NodeStatus::fail].size(), by_status[NodeStatus::untested].size())},
      .table = {{"node", "verdict", "why"}}};
  for (const auto& node : by_status[NodeStatus::pass])
    assessment.claims.push_back(Claim::proven(Claim::Kind::node, node));
  const auto untested = "Untested nodes: " + format_host_list(by_status[NodeStatus::untested]) + ".";
  for (const auto& [why, names] : by_reason) {
    const auto& [status, reason] = why;
    section.table.push_back({format_host_list(names), to_string(status), reason});
    for (const auto& node : names) {
      assessment.claims.push_back(status == NodeStatus::fail
                                      ? Claim::failed(Claim::Kind::node, node, fmt::format("{} {}.", node, reason))
                                      : Claim::unproven(Claim::Kind::node, node, untested));
    }
  }
  Strings links;
  for (const auto& [nodes, suspect] : main_suspects(sweep_state)) {
    if (nodes.size() != 2 || suspect->state != Suspect::State::confirmed || is_on_shared_node(sweep_state, *suspect))
      continue;
    links.push_back(join(sweep_state.names_of(nodes), "+"));
    section.table.push_back({links.back(), "bad link", suspect->reason});
    assessment.claims.push_back(
        Claim::failed(Claim::Kind::link, links.back(), fmt::format("{} {}.", links.back(), suspect->reason)));
  }
  if (section.table.size() == 1) section.table.clear();
  if (std::ranges::any_of(main_suspects(sweep_state),
                          [](const auto& one) { return one.second->state == Suspect::State::unsettled; }))
    section.paragraphs.emplace_back(
        "To settle a doubt, sweep those nodes again among more that passed, on a quiet machine.");

  if (!by_status[NodeStatus::fail].empty())
    assessment.remarks.push_back("Bad nodes: " + format_host_list(by_status[NodeStatus::fail]) + ".");
  if (!links.empty()) assessment.remarks.push_back("Bad links: " + join(links, ", ") + ".");
  for (const std::size_t width : {1, 2}) {
    if (!(width == 1 ? run.header.sweep.each_node : run.header.sweep.pairs)) continue;
    describe_coverage(sweep_state, width, verdicts.size(), section);
    describe_resolution(sweep_state, width, assessment);
  }
  assessment.sections.push_back(std::move(section));
}

}  // namespace

SweepState assess_sweep(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment) {
  if (!run.header.sweep.covers_nodes() && run.header.sweep.listed.empty()) return {};
  auto sweep_state = sweep_state_of(run, cells);
  add_slow_findings(sweep_state, assessment);
  assess_nodes(run, sweep_state, assessment);
  return sweep_state;
}

}  // namespace launchmatrix
