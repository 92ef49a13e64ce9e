#include <fmt/format.h>

#include <cmath>

#include "results/sweep/burn_in.hpp"
#include "results/sweep/host_ranges.hpp"
#include "results/sweep/standing.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

bool judges_nodes(const Sweep& sweep) { return sweep.covers_nodes() || !sweep.listed.empty(); }

/// Other jobs may be why.
bool only_warns(const Standing& standing, const Suspicion& suspicion) {
  return suspicion.kind == Suspicion::Kind::slow &&
         std::ranges::any_of(suspicion.nodes, [&](std::size_t node) { return standing.nodes[node].shared; });
}

/// For each node and link, the suspicion that says most.
std::map<Places, const Suspicion*> main_suspicions(const Standing& standing) {
  const auto weight = [](const Suspicion* one) { return std::tuple(one->state, one->kind, one->excess); };
  std::map<Places, const Suspicion*> strongest;
  for (const auto& cell : standing.cells) {
    for (const auto& suspicion : cell.suspicions) {
      if (only_warns(standing, suspicion)) continue;
      auto& kept = strongest.try_emplace(suspicion.nodes, &suspicion).first->second;
      kept = std::ranges::max(kept, &suspicion, {}, weight);
    }
  }
  return strongest;
}

/// Why each node has not been tested in full; empty where it has.
Strings untested_parts(const Run& run, const Standing& standing) {
  const RunHeader& header = run.header;
  const auto unused = header.sweep.each_node ? unused_gpus(run) : std::map<std::string, std::size_t>();
  Strings reasons(standing.nodes.size());
  std::vector<bool> passed(reasons.size());
  std::vector<bool> paired(reasons.size());
  for (const auto& cell : standing.cells) {
    std::vector<std::ptrdiff_t> launches(reasons.size());
    for (const auto& subject : cell.subjects) {
      for (const auto node : subject.nodes) {
        launches[node] += std::ranges::count(subject.launches, false, &CellRecord::retry);
        passed[node] = passed[node] || subject.passes > 0;
        paired[node] = paired[node] || (cell.width == 2 && subject.passes > 0);
      }
    }
    for (std::size_t node = 0; node < reasons.size() && cell.width > 0; ++node) {
      if (reasons[node].empty() && launches[node] < header.rounds)
        reasons[node] = fmt::format("ran {} of {} launches of {}", launches[node], header.rounds, cell.id);
    }
  }
  for (std::size_t node = 0; node < reasons.size(); ++node) {
    if (reasons[node].empty() && passed[node] && header.sweep.pairs && !paired[node])
      reasons[node] = "passed no cell with a partner";
    if (const auto gpus = unused.find(standing.nodes[node].name); reasons[node].empty() && gpus != unused.end())
      reasons[node] = fmt::format("ran no rank on {} of its GPUs; add a cell with a task for each", gpus->second);
    if (passed[node] || !reasons[node].empty()) continue;
    reasons[node] =
        header.sweep.covers_nodes() ? "skipped every cell" : "got no cell; --each-node gives it all of them";
  }
  return reasons;
}

std::vector<NodeVerdict> verdicts_of(const Run& run, const Standing& standing) {
  const Sweep& sweep = run.header.sweep;
  std::vector<NodeVerdict> verdicts;
  for (auto& reason : untested_parts(run, standing)) {
    const auto* status = reason.empty() ? "pass" : "untested";
    verdicts.push_back({standing.nodes[verdicts.size()].name, status, std::move(reason)});
  }
  for (const auto& [nodes, suspicion] : main_suspicions(standing)) {
    const bool confirmed = suspicion->state == Suspicion::State::confirmed;
    for (const auto node : nodes) {
      auto& [name, status, reason] = verdicts[node];
      if (nodes.size() == 1) {
        status = confirmed ? "fail" : "untested";
        reason = suspicion->reason + (confirmed ? "" : "; not settled");
      } else if (!confirmed && status == "pass") {
        status = "untested";
        reason = fmt::format("the pair {} {}; not settled", join(standing.names_of(nodes), "+"), suspicion->reason);
      }
    }
  }
  std::set<std::string> unseen(sweep.listed.begin(), sweep.listed.end());
  // The job may hold more nodes than were asked about.
  std::erase_if(verdicts, [&](const NodeVerdict& one) { return unseen.erase(one.node) == 0 && !sweep.covers_nodes(); });
  auto unfit = sweep.broken;
  unfit.merge(unfit_nodes(run));
  for (auto& verdict : verdicts) {
    if (unfit.contains(verdict.node)) verdict = {verdict.node, "fail", unfit.at(verdict.node)};
  }
  for (const auto& name : sweep.listed) {
    if (unseen.erase(name) == 0) continue;
    verdicts.push_back({name, "untested", sweep.absent.contains(name) ? sweep.absent.at(name) : "is not in the job"});
  }
  return verdicts;
}

void add_slow_findings(const Standing& standing, Assessment& assessment) {
  for (const auto& cell : standing.cells) {
    std::map<std::pair<Places, std::string>, const Suspicion*> worst;
    for (const auto& suspicion : cell.suspicions) {
      if (suspicion.kind != Suspicion::Kind::slow || suspicion.state != Suspicion::State::confirmed) continue;
      auto& kept = worst.try_emplace({suspicion.nodes, suspicion.suite}, &suspicion).first->second;
      kept = std::ranges::max(kept, &suspicion, {}, &Suspicion::excess);
    }
    for (const auto& [key, slow] : worst) {
      const bool warns = only_warns(standing, *slow);
      const auto finding =
          make_finding(slow->nodes.size() == 1 ? "slow-node" : "slow-link",
                       fmt::format("{} {}.{}", join(standing.names_of(slow->nodes), "+"), slow->reason,
                                   warns ? " Other jobs may be running there." : ""),
                       warns ? Confidence::possible : Confidence::likely, warns ? Severity::warning : Severity::error);
      for (const auto& id : slow->cells) assessment.findings.push_back({id, slow->suite, finding});
    }
  }
}

/// How far the cells of `width` nodes got, and what they cannot show.
void describe_coverage(const Standing& standing, std::size_t width, std::size_t node_count, Section& section,
                       Strings& remarks) {
  std::set<Places> tested;
  std::map<std::size_t, double> resolution;
  int rounds = 0;
  for (const auto& cell : standing.cells) {
    if (cell.width != width) continue;
    for (const auto& subject : cell.subjects) {
      if (subject.passes + subject.failures > 0) tested.insert(subject.nodes);
      for (const auto* launch : subject.launches) rounds = std::max(rounds, launch->round);
    }
    for (const auto& [node, least] : cell.resolution)
      resolution[node] = std::min(resolution.try_emplace(node, least).first->second, least);
    if (cell.subjects.size() > 1 &&
        std::ranges::all_of(cell.subjects, [](const Subject& one) { return one.failures > 0; }))
      section.paragraphs.push_back(cell.id + " failed wherever it ran, so look for a common cause first.");
  }
  const auto possible = width == 1 ? node_count : node_count * (node_count - 1) / 2;
  section.paragraphs.push_back(fmt::format(
      "{} of {} were tried ({}%), in {}.", tested.size(), count_of(possible, width == 1 ? "node" : "pair"),
      format_figure(100.0 * static_cast<double>(tested.size()) / std::max(static_cast<double>(possible), 1.0)),
      count_of(rounds, "round")));

  std::map<double, Strings> coarse;
  for (const auto& [node, least] : resolution) {
    if (least > 0.25) coarse[std::ceil(10 * least - 0.01) / 10].push_back(standing.nodes[node].name);
  }
  const auto* what = width == 1 ? "" : "pairs of ";
  for (const auto& [least, names] : coarse) {
    const auto hosts = format_host_list(names);
    remarks.push_back(
        std::isinf(least)
            ? fmt::format("Too few nodes of one type to compare the speed of {}{}.", what, hosts)
            : fmt::format("With so few nodes or so much noise, a slowdown below {:.0f}% would not show on {}{}.",
                          100 * least, what, hosts));
  }
}

void assess_nodes(const Run& run, const Standing& standing, Assessment& assessment) {
  const auto verdicts = verdicts_of(run, standing);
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
  for (const auto& [why, names] : by_reason) section.table.push_back({format_host_list(names), why.first, why.second});
  Strings links;
  for (const auto& [nodes, suspicion] : main_suspicions(standing)) {
    if (nodes.size() != 2 || suspicion->state != Suspicion::State::confirmed) continue;
    links.push_back(join(standing.names_of(nodes), "+"));
    section.table.push_back({links.back(), "bad link", suspicion->reason});
  }
  if (section.table.size() == 1) section.table.clear();
  if (std::ranges::any_of(main_suspicions(standing),
                          [](const auto& one) { return one.second->state == Suspicion::State::unsettled; }))
    section.paragraphs.emplace_back(
        "To settle a doubt, sweep those nodes again among more that passed, on a quiet machine.");

  if (!by_status["fail"].empty())
    assessment.remarks.push_back("Bad nodes: " + format_host_list(by_status["fail"]) + ".");
  if (!links.empty()) assessment.remarks.push_back("Bad links: " + join(links, ", ") + ".");
  if (!by_status["untested"].empty())
    assessment.gaps.push_back("Untested nodes: " + format_host_list(by_status["untested"]) + ".");
  if (run.header.sweep.each_node) describe_coverage(standing, 1, verdicts.size(), section, assessment.remarks);
  if (run.header.sweep.pairs) describe_coverage(standing, 2, verdicts.size(), section, assessment.remarks);
  assessment.sections.push_back(std::move(section));
}

}  // namespace

std::vector<NodeVerdict> node_verdicts(const Run& run, const std::vector<CellRecord>& cells) {
  return judges_nodes(run.header.sweep) ? verdicts_of(run, standing_of(run, cells)) : std::vector<NodeVerdict>();
}

void assess_sweep(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment) {
  const Sweep& sweep = run.header.sweep;
  if (judges_nodes(sweep)) {
    const auto standing = standing_of(run, cells);
    add_slow_findings(standing, assessment);
    assess_nodes(run, standing, assessment);
  }
  assess_burn_in(run, assessment);
  if (sweep.is_open_ended() && !sweep.finished && unfinished_launches(run) == 0)
    assessment.gaps.emplace_back("The run stopped between two rounds. Continue it with --resume.");
}

}  // namespace launchmatrix
