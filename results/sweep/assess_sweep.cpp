#include <fmt/format.h>

#include <cmath>

#include "results/sweep/burn_in.hpp"
#include "results/sweep/host_ranges.hpp"
#include "results/sweep/node_verdicts.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

bool judges_nodes(const Sweep& sweep) { return sweep.covers_nodes() || !sweep.listed.empty(); }

void add_slow_findings(const Standing& standing, Assessment& assessment) {
  for (const auto& cell : standing.cells) {
    std::map<std::pair<Places, std::string>, const Suspicion*> worst;
    for (const auto& suspicion : cell.suspicions) {
      if (suspicion.kind != Suspicion::Kind::slow || suspicion.state != Suspicion::State::confirmed) continue;
      auto& kept = worst.try_emplace({suspicion.nodes, suspicion.suite}, &suspicion).first->second;
      kept = std::ranges::max(kept, &suspicion, {}, &Suspicion::excess);
    }
    for (const auto& [key, slow] : worst) {
      const bool warns = is_on_shared_node(standing, *slow);
      const auto finding =
          make_finding(slow->nodes.size() == 1 ? "slow-node" : "slow-link",
                       fmt::format("{} {}.{}", join(standing.names_of(slow->nodes), "+"), slow->reason,
                                   warns ? " Other jobs may be running there." : ""),
                       warns ? Confidence::possible : Confidence::likely, warns ? Severity::warning : Severity::error);
      for (const auto& id : slow->cells) assessment.findings.push_back({id, slow->suite, finding});
    }
  }
}

/// The least slowdown that could have been named, for the verdict line.
void describe_resolution(const Standing& standing, std::size_t width, Assessment& assessment) {
  std::map<std::size_t, double> finest;
  double coarsest = 0;
  for (const auto& cell : standing.cells) {
    if (cell.width != width) continue;
    coarsest = std::max(coarsest, cell.coarsest_resolution);
    for (const auto& [node, least] : cell.resolution)
      finest[node] = std::min(finest.try_emplace(node, least).first->second, least);
    for (const auto& subject : cell.subjects) {
      const auto found = cell.resolution.find(subject.nodes.front());
      if (found != cell.resolution.end() && !std::isinf(found->second)) assessment.speed_judged.insert(subject.id);
    }
  }
  const auto percent = [](double share) { return std::ceil(100 * share - 0.01); };
  std::map<double, Strings> by_percent;
  for (const auto& [node, least] : finest) by_percent[percent(least)].push_back(standing.nodes[node].name);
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
void describe_coverage(const Standing& standing, std::size_t width, std::size_t node_count, Section& section) {
  std::set<Places> tested;
  int rounds = 0;
  for (const auto& cell : standing.cells) {
    if (cell.width != width) continue;
    for (const auto& subject : cell.subjects) {
      if (subject.passes + subject.failures > 0) tested.insert(subject.nodes);
      for (const auto* launch : subject.launches) rounds = std::max(rounds, launch->round);
    }
    if (cell.subjects.size() > 1 &&
        std::ranges::all_of(cell.subjects, [](const Subject& one) { return one.failures > 0; }))
      section.paragraphs.push_back(cell.id + " failed wherever it ran, so look for a common cause first.");
  }
  const auto possible = width == 1 ? node_count : node_count * (node_count - 1) / 2;
  section.paragraphs.push_back(fmt::format(
      "{} of {} were tried ({}%), in {}.", tested.size(), count_of(possible, width == 1 ? "node" : "pair"),
      format_figure(100.0 * static_cast<double>(tested.size()) / std::max(static_cast<double>(possible), 1.0)),
      count_of(rounds, "round")));
}

void assess_nodes(const Run& run, const Standing& standing, Assessment& assessment) {
  const auto& verdicts = assessment.node_verdicts = node_verdicts(run, standing, assessment);
  std::map<std::string, Strings> by_status;
  std::map<std::pair<std::string, std::string>, Strings> by_reason;
  for (const auto& [node, status, reason] : verdicts) {
    by_status[status].push_back(node);
    if (status != "pass") by_reason[{status, reason}].push_back(node);
  }
  Section section{.title = "Nodes",
                  .paragraphs = {fmt::format("{} passed, {} failed, {} untested.", by_status["pass"].size(),
                                             by_status["fail"].size(), by_status["untested"].size())},
                  .table = {{"node", "verdict", "why"}}};
  for (const auto& node : by_status["pass"]) assessment.claims.push_back(Claim::proven(Claim::Kind::node, node));
  const auto untested = "Untested nodes: " + format_host_list(by_status["untested"]) + ".";
  for (const auto& [why, names] : by_reason) {
    const auto& [status, reason] = why;
    section.table.push_back({format_host_list(names), status, reason});
    for (const auto& node : names) {
      assessment.claims.push_back(status == "fail"
                                      ? Claim::failed(Claim::Kind::node, node, fmt::format("{} {}.", node, reason))
                                      : Claim::unproven(Claim::Kind::node, node, untested));
    }
  }
  Strings links;
  for (const auto& [nodes, suspicion] : main_suspicions(standing)) {
    if (nodes.size() != 2 || suspicion->state != Suspicion::State::confirmed || is_on_shared_node(standing, *suspicion))
      continue;
    links.push_back(join(standing.names_of(nodes), "+"));
    section.table.push_back({links.back(), "bad link", suspicion->reason});
    assessment.claims.push_back(
        Claim::failed(Claim::Kind::link, links.back(), fmt::format("{} {}.", links.back(), suspicion->reason)));
  }
  if (section.table.size() == 1) section.table.clear();
  if (std::ranges::any_of(main_suspicions(standing),
                          [](const auto& one) { return one.second->state == Suspicion::State::unsettled; }))
    section.paragraphs.emplace_back(
        "To settle a doubt, sweep those nodes again among more that passed, on a quiet machine.");

  if (!by_status["fail"].empty())
    assessment.remarks.push_back("Bad nodes: " + format_host_list(by_status["fail"]) + ".");
  if (!links.empty()) assessment.remarks.push_back("Bad links: " + join(links, ", ") + ".");
  for (const std::size_t width : {1, 2}) {
    if (!(width == 1 ? run.header.sweep.each_node : run.header.sweep.pairs)) continue;
    describe_coverage(standing, width, verdicts.size(), section);
    describe_resolution(standing, width, assessment);
  }
  assessment.sections.push_back(std::move(section));
}

}  // namespace

void assess_sweep(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment) {
  const Sweep& sweep = run.header.sweep;
  if (judges_nodes(sweep)) {
    const auto standing = standing_of(run, cells);
    add_slow_findings(standing, assessment);
    assess_nodes(run, standing, assessment);
  }
  assess_burn_in(run, assessment);
  if (sweep.is_open_ended() && !sweep.finished && unfinished_launches(run) == 0)
    assessment.claims.push_back(
        Claim::unproven(Claim::Kind::run, "rounds", "The run stopped between two rounds. Continue it with --resume."));
}

}  // namespace launchmatrix
