#include "results/verdict/sweep/sweep_state.hpp"

#include <unordered_map>

#include "results/causes/causes.hpp"
#include "results/record/cell.hpp"

namespace launchmatrix {
namespace {

/// The limit or baseline that a judged cell misses, or null, given that none of its launches failed by itself.
const Finding* miss_in(const CellRecord& judged) {
  for (const auto& result : judged.results) {
    if (!result.fails_unexpectedly()) continue;
    const Finding& cause = result.findings.front();
    if (cause.cause != CauseId("slow-node") && cause.cause != CauseId("slow-link")) return &cause;
  }
  return nullptr;
}

/// `miss` is a failure of the cell that none of its launches has by itself.
void count_launches(NodeSetResults& node_set, const Finding* miss) {
  for (const auto* launch : node_set.launches) {
    if (const auto* failure = unexpected_failure(*launch)) {
      ++node_set.failures;
      node_set.unstarted += failed_to_start(*launch) ? 1 : 0;
      if (!node_set.failure || worse_failure(&*node_set.failure, failure) == failure) node_set.failure = *failure;
    } else if (std::ranges::count(launch->results, Status::skip, &SuiteResult::status) < std::ssize(launch->results)) {
      ++node_set.passes;
    }
  }
  node_set.failed_last = unexpected_failure(*node_set.launches.back()) != nullptr;
  if (miss != nullptr) node_set.miss(*miss);
}

/// Sorts the launches into the cells of `sweep_state`, and gives those of no swept cell as one more.
SweptCell gather_node_sets(const Run& run, const std::vector<CellRecord>& judged, SweepState& sweep_state) {
  std::unordered_map<std::string_view, std::size_t> indices;
  for (const auto& node : sweep_state.nodes) indices.emplace(node.name, indices.size());
  std::unordered_map<std::string_view, const CellRecord*> by_id;
  for (const auto& cell : judged) by_id[cell.id] = &cell;

  SweptCell others{.width = 0};
  for (const auto& rounds : rounds_by_cell(run)) {
    const auto& id = rounds.front()->id;
    const auto swept = std::ranges::find(sweep_state.cells, run.header.sweep.cell_of(id), &SweptCell::id);
    SweptCell& cell = swept == sweep_state.cells.end() ? others : *swept;
    std::map<NodeIndices, Rounds> by_nodes;
    for (const auto* launch : rounds) {
      NodeIndices nodes;
      for (const auto& name : launch->nodes) {
        if (const auto found = indices.find(name); found != indices.end()) nodes.push_back(found->second);
      }
      if (!nodes.empty() && (cell.width == 0 || nodes.size() == cell.width)) by_nodes[nodes].push_back(launch);
    }
    const bool launch_failed =
        std::ranges::any_of(rounds, [](const auto* launch) { return unexpected_failure(*launch) != nullptr; });
    const auto* miss = launch_failed ? nullptr : miss_in(*by_id.at(id));
    for (auto& [nodes, launches] : by_nodes)
      count_launches(cell.node_sets.emplace_back(NodeSetResults{id, nodes, std::move(launches)}), miss);
  }
  return others;
}

/// A cell that ran once cannot tell which of its nodes made it fail. After a sweep, it is not held against them.
void trace_other_cells(SweptCell& others, bool swept) {
  for (const auto& node_set : others.node_sets) {
    const bool missed_with_others =
        node_set.missed && std::ranges::count(others.node_sets, node_set.id, &NodeSetResults::id) > 1;
    const bool alone = node_set.nodes.size() == 1 && !missed_with_others;
    if (node_set.failures == 0 || (swept && !alone)) continue;
    for (const auto node : node_set.nodes) {
      others.suspects.push_back({.nodes = {node},
                                 .state = alone && !is_schedulers_doing(node_set.failure->cause)
                                              ? Suspect::State::confirmed
                                              : Suspect::State::unsettled,
                                 .reason = "failed " + node_set.id + " (" + node_set.failure->cause + ")" +
                                           (alone ? "" : " together with other nodes")});
    }
  }
}

void take_nodes_out(const SweptCell& cell, SweepState& sweep_state) {
  bool passes_somewhere = false;
  for (const auto& node_set : cell.node_sets) {
    passes_somewhere = passes_somewhere || node_set.passes > 0;
    if (node_set.unkillable()) sweep_state.lost.insert(node_set.nodes.begin(), node_set.nodes.end());
  }
  for (const auto& suspect : cell.suspects) {
    if (!passes_somewhere || suspect.state != Suspect::State::confirmed || suspect.nodes.size() > 1) continue;
    const auto node = suspect.nodes.front();
    // Other jobs may be why it is slow, so the node must still pass its pairs.
    if (suspect.kind == Suspect::Kind::slow && sweep_state.nodes[node].shared) continue;
    (suspect.kind == Suspect::Kind::hang ? sweep_state.lost : sweep_state.unpaired).insert(node);
  }
}

/// A link to a bad node says nothing of the link, or of its other end.
void forget_links_of_bad_nodes(std::vector<SweptCell>& cells) {
  std::set<std::size_t> bad;
  for (const auto& cell : cells) {
    for (const auto& suspect : cell.suspects) {
      if (suspect.nodes.size() == 1 && suspect.state == Suspect::State::confirmed) bad.insert(suspect.nodes[0]);
    }
  }
  for (auto& cell : cells) {
    std::erase_if(cell.suspects, [&](const Suspect& one) {
      return one.nodes.size() == 2 && (bad.contains(one.nodes[0]) || bad.contains(one.nodes[1]));
    });
  }
}

}  // namespace

Traits traits_of(const Node& node) {
  const auto& gpus = node.worker.gpus;
  return {count_of(node.cpus, "CPU"),
          count_of(node.cores, "core"),
          count_of(node.socket_cpus.size(), "socket"),
          count_of(node.gpu_count, "GPU"),
          node.cpu_model,
          gpus.empty() ? "no GPU model" : gpus.front().name};
}

std::vector<SweptNode> swept_nodes(const Nodes& nodes) {
  std::map<Traits, std::size_t> types;
  std::vector<SweptNode> swept;
  for (const auto& node : nodes)
    swept.push_back(
        {node.name, types.try_emplace(traits_of(node), types.size()).first->second, node.shared, node.host});
  return swept;
}

Strings SweepState::names_of(const NodeIndices& indices) const {
  return list_of(indices, [&](const auto& index) { return nodes[index].name; });
}

SweepState sweep_state_of(const Run& run, const std::vector<CellRecord>& cells) {
  const Sweep& sweep = run.header.sweep;
  SweepState sweep_state{.nodes = swept_nodes(run.header.nodes)};
  for (const auto& id : sweep.node_cells) sweep_state.cells.push_back({.id = id, .width = 1});
  for (const auto& id : sweep.pair_cells) sweep_state.cells.push_back({.id = id, .width = 2});
  auto others = gather_node_sets(run, cells, sweep_state);
  for (auto& cell : sweep_state.cells) {
    lend_baselines(cell, run.header.nightly.changes);
    trace_failures(cell, sweep_state.nodes);
    find_outliers(cell, sweep_state.nodes, sweep_state.cells.size());
    take_nodes_out(cell, sweep_state);
  }
  forget_links_of_bad_nodes(sweep_state.cells);
  trace_other_cells(others, sweep.covers_nodes());
  sweep_state.cells.push_back(std::move(others));
  for (std::size_t node = 0; node < sweep_state.nodes.size(); ++node) {
    if (sweep.broken.contains(sweep_state.nodes[node].name)) sweep_state.lost.insert(node);
  }
  sweep_state.unpaired.insert(sweep_state.lost.begin(), sweep_state.lost.end());
  return sweep_state;
}

}  // namespace launchmatrix
