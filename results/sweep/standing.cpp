#include "results/sweep/standing.hpp"

#include <unordered_map>

#include "results/launch_failure.hpp"

namespace launchmatrix {
namespace {

/// The limit or baseline that a judged cell misses, or null, given that none of its launches failed by itself.
const Finding* miss_in(const CellRecord& judged) {
  for (const auto& result : judged.results) {
    if (result.status != Status::fail || result.expected) continue;
    const Finding& cause = result.findings.front();
    if (cause.cause != "slow-node" && cause.cause != "slow-link") return &cause;
  }
  return nullptr;
}

/// `miss` is a failure of the cell that none of its launches has by itself.
void count_launches(Subject& subject, const Finding* miss) {
  for (const auto* launch : subject.launches) {
    if (const auto* failure = unexpected_failure(*launch)) {
      ++subject.failures;
      subject.unstarted += failed_to_start(*launch) ? 1 : 0;
      subject.failure = graver_failure(subject.failure, failure);
    } else if (std::ranges::count(launch->results, Status::skip, &SuiteResult::status) < std::ssize(launch->results)) {
      ++subject.passes;
    }
  }
  subject.failed_last = unexpected_failure(*subject.launches.back()) != nullptr;
  if (miss != nullptr) subject.miss(*miss);
}

/// Sorts the launches into the cells of `standing`, and gives those of no swept cell as one more.
SweptCell gather_subjects(const Run& run, const std::vector<CellRecord>& judged, Standing& standing) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (const auto& node : standing.nodes) places.emplace(node.name, places.size());
  std::unordered_map<std::string_view, const CellRecord*> by_id;
  for (const auto& cell : judged) by_id[cell.id] = &cell;

  SweptCell others{.width = 0};
  for (const auto& rounds : rounds_by_cell(run)) {
    const auto& id = rounds.front()->id;
    const auto swept = std::ranges::find(standing.cells, run.header.sweep.cell_of(id), &SweptCell::id);
    SweptCell& cell = swept == standing.cells.end() ? others : *swept;
    std::map<Places, Rounds> by_nodes;
    for (const auto* launch : rounds) {
      Places nodes;
      for (const auto& name : launch->nodes) {
        if (const auto found = places.find(name); found != places.end()) nodes.push_back(found->second);
      }
      if (!nodes.empty() && (cell.width == 0 || nodes.size() == cell.width)) by_nodes[nodes].push_back(launch);
    }
    const bool launch_failed =
        std::ranges::any_of(rounds, [](const auto* launch) { return unexpected_failure(*launch) != nullptr; });
    const auto* miss = launch_failed ? nullptr : miss_in(*by_id.at(id));
    for (auto& [nodes, launches] : by_nodes)
      count_launches(cell.subjects.emplace_back(Subject{id, nodes, std::move(launches)}), miss);
  }
  return others;
}

/// A cell that ran once cannot tell which of its nodes made it fail. After a sweep, it is not held against them.
void trace_other_cells(SweptCell& others, bool swept) {
  for (const auto& subject : others.subjects) {
    const bool missed_with_others = subject.missed && std::ranges::count(others.subjects, subject.id, &Subject::id) > 1;
    const bool alone = subject.nodes.size() == 1 && !missed_with_others;
    if (subject.failures == 0 || (swept && !alone)) continue;
    for (const auto node : subject.nodes) {
      others.suspicions.push_back({.nodes = {node},
                                   .state = alone ? Suspicion::State::confirmed : Suspicion::State::unsettled,
                                   .reason = "failed " + subject.id + " (" + subject.failure->cause + ")" +
                                             (alone ? "" : " together with other nodes")});
    }
  }
}

void take_nodes_out(const SweptCell& cell, Standing& standing) {
  bool passes_somewhere = false;
  for (const auto& subject : cell.subjects) {
    passes_somewhere = passes_somewhere || subject.passes > 0;
    if (subject.unkillable()) standing.lost.insert(subject.nodes.begin(), subject.nodes.end());
  }
  for (const auto& suspicion : cell.suspicions) {
    if (!passes_somewhere || suspicion.state != Suspicion::State::confirmed || suspicion.nodes.size() > 1) continue;
    const auto node = suspicion.nodes.front();
    // Other jobs may be why it is slow, so the node must still pass its pairs.
    if (suspicion.kind == Suspicion::Kind::slow && standing.nodes[node].shared) continue;
    (suspicion.kind == Suspicion::Kind::hang ? standing.lost : standing.unpaired).insert(node);
  }
}

/// A link to a bad node says nothing of the link, or of its other end.
void forget_links_of_bad_nodes(std::vector<SweptCell>& cells) {
  std::set<std::size_t> bad;
  for (const auto& cell : cells) {
    for (const auto& suspicion : cell.suspicions) {
      if (suspicion.nodes.size() == 1 && suspicion.state == Suspicion::State::confirmed) bad.insert(suspicion.nodes[0]);
    }
  }
  for (auto& cell : cells) {
    std::erase_if(cell.suspicions, [&](const Suspicion& one) {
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

Strings Standing::names_of(const Places& places) const {
  Strings names;
  for (const auto place : places) names.push_back(nodes[place].name);
  return names;
}

Standing standing_of(const Run& run, const std::vector<CellRecord>& cells) {
  const Sweep& sweep = run.header.sweep;
  Standing standing{.nodes = swept_nodes(run.header.nodes)};
  for (const auto& id : sweep.node_cells) standing.cells.push_back({.id = id, .width = 1});
  for (const auto& id : sweep.pair_cells) standing.cells.push_back({.id = id, .width = 2});
  auto others = gather_subjects(run, cells, standing);
  for (auto& cell : standing.cells) {
    lend_baselines(cell, run.header.nightly.changes);
    trace_failures(cell, standing.nodes);
    find_outliers(cell, standing.nodes, standing.cells.size());
    take_nodes_out(cell, standing);
  }
  forget_links_of_bad_nodes(standing.cells);
  trace_other_cells(others, sweep.covers_nodes());
  standing.cells.push_back(std::move(others));
  for (std::size_t node = 0; node < standing.nodes.size(); ++node) {
    if (sweep.broken.contains(standing.nodes[node].name)) standing.lost.insert(node);
  }
  standing.unpaired.insert(standing.lost.begin(), standing.lost.end());
  return standing;
}

}  // namespace launchmatrix
