// Whether the ranks of one node got the cores that the launch asked for.
#include <fmt/format.h>

#include "harness/judge/placement/placement.hpp"
#include "support/index_set.hpp"

namespace launchmatrix {
namespace {

/// The CPUs that the run holds on the node, or those that its ranks were seen on.
IndexSet cpus_held(const NodeRanks& on_node) {
  if (on_node.node != nullptr) return parse_indices(join(on_node.node->core_cpus, ","));
  IndexSet held;
  for (const auto* rank : on_node.ranks) held.merge(parse_indices(rank->cpus));
  return held;
}

void judge_core_count(const Launch& launch, const NodeRanks& on_node, const IndexSet& held, const RankRecord& rank,
                      Findings& findings) {
  const auto cpus = std::ssize(parse_indices(rank.cpus));
  const bool bound = cpus < std::ssize(held);
  const int cores = count_cores(on_node.node, rank.cpus);
  // A socket may have fewer cores than an even share of the node.
  const bool asked = !launch.binds_to(CpuBind::unstated) && !launch.binds_to(CpuBind::sockets);
  if (cpus < launch.cpus_per_task && (bound || launch.binds_to(CpuBind::cores))) {
    findings.push_back(
        make_finding("cpu-binding-one-core",
                     fmt::format("{} is bound to {} (CPUs {}) and has {} threads.", sentence(name_of(rank)),
                                 count_of(cores, "core"), rank.cpus, launch.cpus_per_task),
                     Confidence::certain, asked ? Severity::error : Severity::warning));
  } else if (cores == 1 && launch.uses_gpus() && on_node.node != nullptr &&
             std::ssize(on_node.node->core_cpus) >= 2 * std::ssize(on_node.ranks)) {
    findings.push_back(make_finding(
        "cpu-binding-one-core",
        fmt::format("{} is bound to one core (CPUs {}) while others are idle.", sentence(name_of(rank)), rank.cpus),
        Confidence::certain, Severity::warning));
  }
  const bool too_wide = launch.binds_to(CpuBind::cores) && launch.cpus_per_task != 0 && cores > launch.cpus_per_task;
  const bool not_free = launch.binds_to(CpuBind::none) && rank.cpus != on_node.ranks.front()->cpus;
  if (too_wide || not_free) {
    findings.push_back(make_finding(
        "cpu-bind-unsatisfied", fmt::format("The cell has cpu_bind: {}, but {} runs on {} (CPUs {}).", launch.cpu_bind,
                                            name_of(rank), count_of(cores, "core"), rank.cpus)));
  }
}

/// Under `sockets`, a rank that fits one socket must not be left on the whole of a node that has several.
void judge_socket(const Launch& launch, const NodeRanks& on_node, const RankRecord& rank, Findings& findings) {
  if (!launch.binds_to(CpuBind::sockets) || on_node.node == nullptr) return;
  const auto cpus = parse_indices(rank.cpus);
  std::size_t touched = 0;
  std::size_t widest = 0;
  for (const auto& socket : on_node.node->socket_cpus) {
    touched += intersects(socket, cpus) ? 1 : 0;
    widest = std::max(widest, parse_indices(socket).size());
  }
  if (touched > 1 && touched == on_node.node->socket_cpus.size() && on_node.ranks.size() % touched == 0 &&
      static_cast<std::size_t>(launch.cpus_per_task) <= widest) {
    findings.push_back(make_finding(
        "cpu-bind-unsatisfied", fmt::format("The cell has cpu_bind: sockets, but {} runs on all {} sockets (CPUs {}).",
                                            name_of(rank), touched, rank.cpus)));
  }
}

/// Under a user's `map_cpu:` or `mask_cpu:`, each rank has the CPUs of its entry, or some of them.
void judge_cpu_list(const Launch& launch, const NodeRanks& on_node, Findings& findings) {
  const bool is_map = launch.cpu_bind.starts_with("map_cpu:");
  if (!is_map && !launch.cpu_bind.starts_with("mask_cpu:")) return;
  const auto entries = binding_entries(launch.cpu_bind);
  for (std::size_t i = 0; i < on_node.ranks.size() && !entries.empty(); ++i) {
    const RankRecord& rank = *on_node.ranks[i];
    const auto& entry = entries[i % entries.size()];
    const auto allows = [&](int cpu) {
      if (is_map) return std::strtol(entry.c_str(), nullptr, entry.starts_with("0x") ? 16 : 10) == cpu;
      const auto digit = std::ssize(entry) - 1 - cpu / 4;
      return digit >= 0 && (std::strtol(entry.substr(digit, 1).c_str(), nullptr, 16) >> (cpu % 4) & 1) != 0;
    };
    if (std::ranges::all_of(parse_indices(rank.cpus), allows)) continue;
    findings.push_back(make_finding("cpu-bind-unsatisfied", fmt::format("Under {}, {} runs on CPUs {}.",
                                                                        launch.cpu_bind, name_of(rank), rank.cpus)));
  }
}

/// Finds ranks that outnumber the CPUs that they share. Under `cores`, no two ranks may share a CPU.
void judge_overlap(const Launch& launch, const NodeRanks& on_node, Findings& findings) {
  const bool exclusive = launch.binds_to(CpuBind::cores);
  const auto& ranks = on_node.ranks;
  const auto like_first = [&](const RankRecord* rank) { return rank->cpus == ranks.front()->cpus; };
  if (exclusive && ranks.size() > 1 && std::ranges::all_of(ranks, like_first)) {
    findings.push_back(make_finding("cpu-bind-unsatisfied",
                                    fmt::format("The cell has cpu_bind: cores, but all {} ranks on {} run on CPUs {}.",
                                                ranks.size(), ranks.front()->host, ranks.front()->cpus)));
    return;
  }
  std::map<std::string, std::vector<const RankRecord*>> by_cpus;
  IndexSet taken;
  for (const auto* rank : ranks) {
    auto cpus = parse_indices(rank->cpus);
    auto& sharers = by_cpus[rank->cpus];
    sharers.push_back(rank);
    if (exclusive ? intersects(rank->cpus, taken) : sharers.size() > cpus.size()) {
      findings.push_back(
          make_finding("cpu-overlap",
                       fmt::format("{} shares CPUs {} with {}.", sentence(name_of(*rank)), rank->cpus,
                                   sharers.size() > 2 ? count_of(sharers.size() - 1, "other rank") : "another rank"),
                       Confidence::certain, exclusive ? Severity::error : Severity::warning));
    }
    taken.merge(cpus);
  }
}

}  // namespace

void judge_cpus(const Launch& launch, const NodeRanks& on_node, Findings& findings) {
  const RankRecord& first = *on_node.ranks.front();
  if (const auto asked = launch.cpus_per_task * std::ssize(on_node.ranks);
      launch.launcher_binds_gpus && !launch.as_typed && first.step_cpus != 0 && first.step_cpus < asked) {
    findings.push_back(
        make_finding("step-short-of-resources", fmt::format("The step asked for {} on {}, and Slurm gave it {}.",
                                                            count_of(asked, "CPU"), first.host, first.step_cpus)));
    return;
  }
  const auto held = cpus_held(on_node);
  for (const auto* rank : on_node.ranks) {
    judge_core_count(launch, on_node, held, *rank, findings);
    judge_socket(launch, on_node, *rank, findings);
  }
  judge_cpu_list(launch, on_node, findings);
  judge_overlap(launch, on_node, findings);
}

}  // namespace launchmatrix
