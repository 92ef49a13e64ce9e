// Whether the ranks of one node got the GPUs that the launch asked for.
#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <ranges>

#include "harness/judge/placement/placement.hpp"
#include "support/index_set.hpp"

namespace launchmatrix {
namespace {

/// A --gpu-bind value such as "map_gpu:0*2,1": its kind, and its list with the repeats written out.
struct GpuBinding {
  explicit GpuBinding(const std::string& text) {
    const auto value = replace_all(text, "verbose,", "");
    kind = value.substr(0, value.find(':'));
    for (const auto& entry : binding_entries(value)) {
      values.push_back(std::strtoull(entry.c_str(), nullptr, kind == "mask_gpu" || entry.starts_with("0x") ? 16 : 10));
    }
  }

  bool is_list() const { return (kind == "map_gpu" || kind == "mask_gpu") && !values.empty(); }
  int number() const { return values.empty() ? 1 : std::max(static_cast<int>(values.front()), 1); }

  /// For a list: the GPUs of the node's `position`th task, one bit each.
  std::uint64_t bits_of(std::size_t position) const {
    const auto value = values[position % values.size()];
    return kind == "map_gpu" ? 1ULL << (value % 64) : value;
  }

  std::string kind;
  std::vector<std::uint64_t> values;
};

std::string describe_gpus(const Strings& uuids) {
  auto names = list_of(uuids, short_uuid);
  return names.empty() ? "no GPU" : join(names, ",");
}

bool is_near(const Gpu& gpu, const Rank& rank) {
  return gpu.near_cpus.empty() || intersects(gpu.near_cpus, parse_indices(rank.cpus));
}

/// How many GPUs the launcher was asked to give the node's `position`th task; zero if the launch does not say.
std::size_t grant_size(const Launch& launch, const GpuBinding& binding, const NodeRanks& on_node,
                       std::size_t position) {
  if (binding.is_list()) return static_cast<std::size_t>(std::popcount(binding.bits_of(position)));
  if (binding.kind == "single") return 1;
  if (binding.kind == "per_task") return static_cast<std::size_t>(binding.number());
  if (binding.kind == "closest" || launch.variables.contains(mask_variable)) return 0;
  if (launch.gpus_per_task == 0) return static_cast<std::size_t>(launch.gpus_per_node);
  // If the shim divides the GPUs, `judge_visible` checks that. `judge_sharing` checks a user's own mpirun line.
  if (!launch.launcher_binds_gpus) return 0;
  return static_cast<std::size_t>(launch.gpus_per_task) * (binding.kind == "none" ? on_node.ranks.size() : 1);
}

void judge_grant(const Launch& launch, const GpuBinding& binding, const NodeRanks& on_node, std::size_t position,
                 Findings& findings) {
  const RankRecord& rank = *on_node.ranks[position];
  const auto wanted = grant_size(launch, binding, on_node, position);
  // Without a binding or a device cgroup, a rank sees all the GPUs of its job.
  if (wanted != 0 && (binding.kind == "none" ? rank.granted.size() < wanted : rank.granted.size() != wanted)) {
    // If CUDA shows fewer GPUs than the mask lists, a GPU is lost, unless a cgroup hides it.
    const auto in_mask = split(rank.given_devices.value_or(""), ',').size();
    CauseId cause = "gpu-bind-unsatisfied";
    if (rank.denied_devices.empty() && in_mask == wanted) cause = "gpu-missing";
    if (in_mask < wanted && launch.launcher_binds_gpus && !launch.as_typed && launch.gpus_per_task == 0 &&
        binding.kind == "default")
      cause = "step-short-of-resources";
    findings.push_back(make_finding(cause, fmt::format("{} should have {} and can use {}.", sentence(name_of(rank)),
                                                       count_of(wanted, "GPU"), describe_gpus(rank.granted))));
    return;
  }
  if (launch.as_typed && launch.launcher_binds_gpus && !rank.given_devices && rank.denied_devices.empty() &&
      rank.granted.size() > wanted) {
    findings.push_back(
        make_finding("gpu-outside-job",
                     fmt::format("Slurm gave {} no mask, and it can use {}, more than the step asked for.",
                                 name_of(rank), count_of(rank.granted.size(), "GPU")),
                     Confidence::possible, Severity::warning));
  }
  // Slurm numbers a list within the step or within the node, by configuration. They agree if the step has GPUs 0 to n.
  const Node* node = on_node.node;
  if (!binding.is_list() || node == nullptr || std::ssize(node->worker.gpus) != launch.gpus_per_node ||
      !("," + node->given_devices.value_or("")).ends_with(fmt::format(",{}", launch.gpus_per_node - 1))) {
    return;
  }
  Strings listed;
  for (std::size_t i = 0; i < std::min<std::size_t>(node->worker.gpus.size(), 64); ++i) {
    if ((binding.bits_of(position) >> i & 1U) != 0) listed.push_back(node->worker.gpus[i].uuid);
  }
  // Without AutoDetect, Slurm counts the device files, whose order need not be CUDA's.
  const auto is_listed = [&](const std::string& file) {
    return (binding.bits_of(position) >> (parse_int(file.substr(std::strlen("nvidia"))).value_or(0) % 64) & 1U) != 0;
  };
  const bool has_listed_files = rank.denied_devices.size() + wanted == node->worker.gpus.size() &&
                                !rank.denied_devices.empty() && listed.size() == wanted &&
                                std::ranges::none_of(rank.denied_devices, is_listed);
  if (!has_listed_files && !std::ranges::is_permutation(listed, rank.granted)) {
    findings.push_back(make_finding(
        "gpu-bind-unsatisfied", fmt::format("Under {}, {} should have {} and has {}.", launch.gpu_bind, name_of(rank),
                                            describe_gpus(listed), describe_gpus(rank.granted))));
  }
}

void judge_visible(const Launch& launch, const RankRecord& rank, Findings& findings) {
  const auto seen = uuids_of(rank.gpus);
  if (const auto own = lookup(launch.variables, mask_variable);
      own && own == rank.visible_devices && split(*own, ',').size() != seen.size()) {
    findings.push_back(make_finding("mask-invalid", fmt::format("With {}={}, {} sees {}.", mask_variable, *own,
                                                                name_of(rank), count_of(seen.size(), "GPU"))));
  } else if (seen != rank.masked) {
    const bool lost =
        seen.size() < rank.masked.size() && split(rank.visible_devices.value_or(""), ',').size() == rank.masked.size();
    CauseId cause = "mask-overridden";
    if (lost) cause = rank.denied_devices.empty() ? CauseId("gpu-missing") : CauseId("gpu-bind-unsatisfied");
    findings.push_back(make_finding(cause, fmt::format("{} should see {} and sees {}.", sentence(name_of(rank)),
                                                       describe_gpus(rank.masked), describe_gpus(seen))));
  } else if (!has(seen, rank.gpu)) {
    findings.push_back(make_finding("no-gpu-in-step", name_of(rank) + " uses no GPU."));
  }
}

void judge_locality(const Launch& launch, const GpuBinding& binding, const NodeRanks& on_node, const RankRecord& rank,
                    Findings& findings) {
  if (on_node.node == nullptr) return;
  const auto& gpus = on_node.node->worker.gpus;
  const auto used = std::ranges::find(gpus, rank.gpu, &Gpu::uuid);
  if (used == gpus.end() || is_near(*used, rank)) return;
  const bool asked = launch.mask == "nearest" || binding.kind == "closest";
  findings.push_back(
      make_finding("gpu-far-from-cpu",
                   fmt::format("{} runs on CPUs {}, but its GPU {} is next to CPUs {}.", sentence(name_of(rank)),
                               rank.cpus, short_uuid(rank.gpu), used->near_cpus),
                   Confidence::certain, asked ? Severity::error : Severity::warning));
}

/// The fewest distinct GPUs that the launch asks the node's ranks to use.
std::size_t asked_spread(const Launch& launch, const GpuBinding& binding, const NodeRanks& on_node) {
  const auto ranks = on_node.ranks.size();
  if (binding.kind == "single") return (ranks + binding.number() - 1) / binding.number();
  if (binding.is_list()) {
    std::size_t apart = 0;
    std::uint64_t seen = 0;
    for (std::size_t i = 0; i < ranks; ++i) {
      if (binding.bits_of(i) != 0 && (binding.bits_of(i) & seen) == 0) ++apart;
      seen |= binding.bits_of(i);
    }
    return apart;
  }
  const auto own_mask = lookup(launch.variables, mask_variable);
  if (!own_mask && (launch.gpus_per_task != 0 || binding.kind == "per_task")) return ranks;
  if (launch.mask == "nearest" || binding.kind == "closest") return 1;
  const auto mask = own_mask.value_or(launch.mask);
  if (mask != "inherit" && mask != "per-rank" && mask != "reversed") return std::min(ranks, split(mask, ',').size());
  const auto on_this_node = on_node.node != nullptr ? on_node.node->worker.gpus.size() : 0;
  const auto available = launch.gpus_per_node != 0 ? static_cast<std::size_t>(launch.gpus_per_node) : on_this_node;
  return std::min(ranks, std::max(available, on_node.ranks.front()->granted.size()));
}

void judge_sharing(const Launch& launch, const GpuBinding& binding, const NodeRanks& on_node, Findings& findings) {
  std::map<std::string, IndexSet> users;
  for (const auto* rank : on_node.ranks) users[rank->gpu].insert(rank->rank);
  const auto spread = asked_spread(launch, binding, on_node);
  if (users.size() >= spread) return;
  const auto& [gpu, sharers] =
      *std::ranges::max_element(users, {}, [](const auto& entry) { return entry.second.size(); });
  findings.push_back(
      make_finding("ranks-share-one-gpu",
                   fmt::format("Ranks {} on {} all use {}: the node's ranks are on {}, and {} were asked for.",
                               format_indices(sharers), on_node.ranks.front()->host, short_uuid(gpu),
                               count_of(users.size(), "GPU"), spread)));
}

}  // namespace

void judge_gpus(const Launch& launch, const NodeRanks& on_node, Findings& findings) {
  if (!std::ranges::all_of(on_node.ranks, &RankRecord::placed)) return;
  const GpuBinding binding(launch.gpu_bind);
  for (const auto& [position, rank] : std::views::enumerate(on_node.ranks)) {
    judge_grant(launch, binding, on_node, position, findings);
    judge_visible(launch, *rank, findings);
    judge_locality(launch, binding, on_node, *rank, findings);
  }
  judge_sharing(launch, binding, on_node, findings);
}

}  // namespace launchmatrix
