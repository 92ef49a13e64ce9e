#include "harness/judge/placement/placement.hpp"

#include <fmt/format.h>

#include <set>

namespace launchmatrix {
namespace {

using RanksByHost = std::map<std::string, NodeRanks>;

void judge_counts(const Launch& launch, const Nodes& nodes, const RanksByHost& hosts, std::size_t total,
                  Findings& findings) {
  const auto differs = [](int asked, std::size_t found) {
    return asked != 0 && static_cast<std::size_t>(asked) != found;
  };
  constexpr std::size_t max_hosts_listed = 8;
  bool wrong = total == 0 || differs(launch.tasks, total) || differs(launch.nodes, hosts.size());
  Strings layout;
  for (const auto& [host, on_node] : hosts) {
    const bool foreign = !launch.hosts.empty() && !nodes.empty() && on_node.node == nullptr;
    wrong = wrong || foreign || differs(launch.tasks_per_node, on_node.ranks.size());
    if (layout.size() < max_hosts_listed) layout.push_back(fmt::format("{} on {}", on_node.ranks.size(), host));
  }
  if (!wrong) return;
  Strings asked;
  if (launch.tasks != 0) asked.push_back(count_of(launch.tasks, "rank"));
  if (launch.tasks_per_node != 0) asked.push_back(fmt::format("{} per node", launch.tasks_per_node));
  if (launch.nodes != 0)
    asked.push_back("on " + (launch.hosts.empty() ? count_of(launch.nodes, "node") : join(launch.hosts, ",")));
  findings.push_back(
      make_finding("task-count-mismatch", fmt::format("Asked for {}, but {} started: {}.", join(asked, ", "),
                                                      count_of(total, "rank"), join(layout, ", "))));
}

void judge_world(const RankRecords& ranks, Findings& findings) {
  std::set<int> numbers;
  for (const auto& rank : ranks) {
    if (rank.world_size == 0) continue;
    if (static_cast<std::size_t>(rank.world_size) < ranks.size() || !numbers.insert(rank.rank).second) {
      findings.push_back(
          make_finding("pmi-mismatch", fmt::format("{} started, but {} is in an MPI world of {}.",
                                                   count_of(ranks.size(), "rank"), name_of(rank), rank.world_size)));
      return;
    }
    if (static_cast<std::size_t>(rank.world_size) > ranks.size()) {
      findings.push_back(make_finding(
          "task-count-mismatch",
          fmt::format("The MPI world has {} ranks, but only {} reported.", rank.world_size, ranks.size())));
      return;
    }
  }
}

void judge_variables(const Launch& launch, const RankRecord& rank, Findings& findings) {
  for (const auto& [name, value] : launch.variables) {
    const auto arrived = lookup(rank.variables, name);
    if (arrived == value) continue;
    if (name == mask_variable) {
      findings.push_back(
          make_finding(launch.launcher_binds_gpus ? CauseId("mask-overridden") : CauseId("env-not-forwarded"),
                       fmt::format("{} was set to \"{}\", but {} got {}.", name, value, name_of(rank),
                                   arrived ? '"' + *arrived + '"' : "none")));
    } else {
      findings.push_back(
          make_finding("env-not-forwarded",
                       fmt::format("{} {} in {}.", name, arrived ? "has another value" : "is not set", name_of(rank))));
    }
  }
}

void judge_mps(const Launch& launch, const RankRecord& rank, Findings& findings) {
  if (!launch.uses_gpus() || !rank.placed || launch.mps == Mps::any) return;
  const bool wanted = launch.mps != Mps::off;
  if (rank.mps.value_or(false) == wanted) return;
  const auto* state = !rank.mps ? "cannot be shown to be" : *rank.mps ? "is" : "is not";
  findings.push_back(make_finding("mps-not-active", fmt::format("The cell has mps: {}, but {} {} an MPS client.",
                                                                to_string(launch.mps), name_of(rank), state)));
}

}  // namespace

Strings binding_entries(const std::string& binding) {
  constexpr int max_repeats = 4096;  // bounds the memory that a user's "0*N" can take
  const auto colon = binding.find(':');
  Strings entries;
  for (const auto& item : split(colon == std::string::npos ? "" : binding.substr(colon + 1), ',')) {
    const auto star = item.find('*');
    const int repeats = star == std::string::npos ? 1 : parse_int(item.substr(star + 1)).value_or(1);
    entries.insert(entries.end(), std::clamp(repeats, 1, max_repeats), item.substr(0, star));
  }
  return entries;
}

std::string name_of(const Rank& rank) {
  if (rank.host.empty()) return "a rank";
  return rank.rank < 0 ? "a rank on " + rank.host : fmt::format("rank {} on {}", rank.rank, rank.host);
}

Findings judge_placement(const Launch& launch, const Nodes& nodes, const RankRecords& ranks) {
  RanksByHost hosts;
  for (const auto& rank : ranks) hosts[rank.host].ranks.push_back(&rank);
  for (const auto& node : nodes) {
    if (const auto found = hosts.find(node.host); found != hosts.end()) found->second.node = &node;
  }

  Findings findings;
  judge_counts(launch, nodes, hosts, ranks.size(), findings);
  judge_world(ranks, findings);
  for (const auto& rank : ranks) {
    judge_variables(launch, rank, findings);
    judge_mps(launch, rank, findings);
  }
  for (const auto& [host, on_node] : hosts) {
    if (launch.uses_gpus()) judge_gpus(launch, on_node, findings);
    judge_cpus(launch, on_node, findings);
  }
  return fold_by_cause(findings);
}

}  // namespace launchmatrix
