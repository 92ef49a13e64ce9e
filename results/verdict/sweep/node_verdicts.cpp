#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "results/record/links.hpp"
#include "results/verdict/sweep/assess_sweep.hpp"

namespace launchmatrix {
namespace {

bool crossed_its_link(const CellRecord& launch) { return std::ranges::any_of(launch.results, crosses_network); }

/// Finds why each node has not been tested in full. Its first reason is kept.
class Shortfalls {
 public:
  Shortfalls(const Run& run, const SweepState& sweep_state, const Assessment& assessment)
      : header_(run.header), sweep_state_(sweep_state), assessment_(assessment), reasons_(sweep_state.nodes.size()) {
    note_missing_launches();
    note_missing_passes();
    const auto unused = header_.sweep.each_node ? unused_gpus(run) : std::map<std::string, std::size_t>();
    for (const auto& [node, swept] : std::views::enumerate(sweep_state.nodes)) {
      if (const auto gpus = unused.find(swept.name); gpus != unused.end())
        note(node, fmt::format("ran no rank on {} of its GPUs; add a cell with a task for each", gpus->second));
    }
    note_skipped_limits();
    for (const std::size_t width : {1, 2}) note_unjudged_speed(width);
  }

  /// Empty for a node that has been tested in full.
  const Strings& reasons() const { return reasons_; }

 private:
  void note(std::size_t node, std::string reason) {
    if (reasons_[node].empty()) reasons_[node] = std::move(reason);
  }

  void note_missing_launches() {
    for (const auto& cell : sweep_state_.cells) {
      std::vector<std::ptrdiff_t> launches(reasons_.size());
      for (const auto& node_set : cell.node_sets) {
        for (const auto node : node_set.nodes)
          launches[node] += std::ranges::count(node_set.launches, false, &CellRecord::retry);
      }
      for (std::size_t node = 0; node < launches.size() && cell.width > 0; ++node) {
        if (launches[node] < header_.rounds)
          note(node, fmt::format("ran {} of {} launches of {}", launches[node], header_.rounds, cell.id));
      }
    }
  }

  void note_missing_passes() {
    std::set<std::size_t> passed;
    std::set<std::size_t> paired;
    std::set<std::size_t> linked;
    for (const auto& cell : sweep_state_.cells) {
      for (const auto& node_set : cell.node_sets) {
        if (node_set.passes == 0) continue;
        passed.insert(node_set.nodes.begin(), node_set.nodes.end());
        if (cell.width != 2) continue;
        paired.insert(node_set.nodes.begin(), node_set.nodes.end());
        if (std::ranges::any_of(node_set.launches, [](const CellRecord* launch) { return crossed_its_link(*launch); }))
          linked.insert(node_set.nodes.begin(), node_set.nodes.end());
      }
    }
    for (std::size_t node = 0; node < reasons_.size(); ++node) {
      if (!passed.contains(node)) {
        note(node,
             header_.sweep.covers_nodes() ? "skipped every cell" : "got no cell; --each-node gives it all of them");
      } else if (header_.sweep.pairs && !linked.contains(node)) {
        note(node, paired.contains(node)
                       ? "sent no data to a partner over the network; --pairs needs mpi, nccl or a program of your own"
                       : "passed no cell with a partner");
      }
    }
  }

  void note_skipped_limits() {
    for (const auto& cell : sweep_state_.cells) {
      for (const auto& node_set : cell.node_sets) {
        if (cell.width == 0 || !assessment_.skipped_under_limit.contains(node_set.id)) continue;
        for (const auto node : node_set.nodes) note(node, fmt::format("skipped {}, which has a limit", cell.id));
      }
    }
  }

  /// ": it has 8 CPUs where n1 has 16 CPUs", against a node of the commonest other type.
  std::string difference_of(std::size_t node) const {
    std::map<std::size_t, NodeIndices> others;
    for (const auto& [index, other] : std::views::enumerate(sweep_state_.nodes)) {
      if (other.type != sweep_state_.nodes[node].type) others[other.type].push_back(index);
    }
    if (others.empty()) return "";
    const Node& common = header_.nodes[std::ranges::max(std::views::values(others), {}, &NodeIndices::size).front()];
    const auto own_traits = traits_of(header_.nodes[node]);
    const auto common_traits = traits_of(common);
    Strings own;
    Strings theirs;
    for (const auto& [own_trait, common_trait] : std::views::zip(own_traits, common_traits)) {
      if (own_trait == common_trait) continue;
      own.push_back(own_trait);
      theirs.push_back(common_trait);
    }
    return fmt::format(": it has {} where {} has {}", join(own, ", "), common.name, join(theirs, ", "));
  }

  /// A sweep of one node, or of one pair, has nothing to compare, and claims no more than a plain run.
  void note_unjudged_speed(std::size_t width) {
    std::set<std::size_t> measured;
    std::set<std::size_t> judged;
    for (const auto& cell : sweep_state_.cells) {
      if (cell.width != width) continue;
      for (const auto& [node, least] : cell.resolution) {
        measured.insert(node);
        if (!std::isinf(least)) judged.insert(node);
      }
      for (const auto& node_set : cell.node_sets) {
        if (assessment_.speed_judged.contains(node_set.id)) judged.insert(node_set.nodes.begin(), node_set.nodes.end());
      }
    }
    const auto usable = reasons_.size() - (width == 1 ? sweep_state_.lost : sweep_state_.unpaired).size();
    for (std::size_t node = 0; node < reasons_.size() && !measured.empty() && usable > width; ++node) {
      if (!judged.contains(node) && reasons_[node].empty())
        note(node, fmt::format("has no twin{} to judge its speed by, and no limit or baseline{}",
                               width == 1 ? "" : " pair", difference_of(node)));
    }
  }

  const RunHeader& header_;
  const SweepState& sweep_state_;
  const Assessment& assessment_;
  Strings reasons_;
};

}  // namespace

bool is_on_shared_node(const SweepState& sweep_state, const Suspect& suspect) {
  return suspect.kind == Suspect::Kind::slow &&
         std::ranges::any_of(suspect.nodes, [&](std::size_t node) { return sweep_state.nodes[node].shared; });
}

std::map<NodeIndices, const Suspect*> main_suspects(const SweepState& sweep_state) {
  const auto weight = [&](const Suspect* one) {
    return std::tuple(!is_on_shared_node(sweep_state, *one), one->state, one->kind, one->excess);
  };
  std::map<NodeIndices, const Suspect*> strongest;
  for (const auto& cell : sweep_state.cells) {
    for (const auto& suspect : cell.suspects) {
      auto& kept = strongest.try_emplace(suspect.nodes, &suspect).first->second;
      kept = std::ranges::max(kept, &suspect, {}, weight);
    }
  }
  return strongest;
}

std::vector<NodeVerdict> node_verdicts(const Run& run, const SweepState& sweep_state, const Assessment& assessment) {
  const Sweep& sweep = run.header.sweep;
  const Shortfalls shortfalls(run, sweep_state, assessment);
  std::vector<NodeVerdict> verdicts;
  for (const auto& [node, reason] : std::views::zip(sweep_state.nodes, shortfalls.reasons()))
    verdicts.push_back({node.name, reason.empty() ? NodeStatus::pass : NodeStatus::untested, reason});
  for (const auto& [nodes, suspect] : main_suspects(sweep_state)) {
    const bool is_shared = is_on_shared_node(sweep_state, *suspect);
    const bool confirmed = suspect->state == Suspect::State::confirmed && !is_shared;
    const auto why = suspect->reason + (confirmed   ? ""
                                        : is_shared ? "; other jobs may share the node"
                                                    : "; not settled");
    for (const auto node : nodes) {
      auto& [name, status, reason] = verdicts[node];
      if (nodes.size() == 1) {
        std::tie(status, reason) = std::pair(confirmed ? NodeStatus::fail : NodeStatus::untested, why);
      } else if (!confirmed && status == NodeStatus::pass) {
        std::tie(status, reason) =
            std::pair(NodeStatus::untested, fmt::format("the pair {} {}", join(sweep_state.names_of(nodes), "+"), why));
      }
    }
  }
  std::set<std::string> unseen(sweep.listed.begin(), sweep.listed.end());
  // The job may hold more nodes than were asked about.
  std::erase_if(verdicts, [&](const NodeVerdict& one) { return unseen.erase(one.node) == 0 && !sweep.covers_nodes(); });
  auto unfit = sweep.broken;
  unfit.merge(unfit_nodes(run));
  for (auto& verdict : verdicts) {
    if (unfit.contains(verdict.node)) verdict = {verdict.node, NodeStatus::fail, unfit.at(verdict.node)};
  }
  for (const auto& name : sweep.listed) {
    if (unseen.erase(name) == 0) continue;
    verdicts.push_back(
        {name, NodeStatus::untested, sweep.absent.contains(name) ? sweep.absent.at(name) : "is not in the job"});
  }
  return verdicts;
}

}  // namespace launchmatrix
