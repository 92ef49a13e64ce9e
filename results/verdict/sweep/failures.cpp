#include <fmt/format.h>

#include "results/causes/causes.hpp"
#include "results/verdict/sweep/swept_cell.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
namespace {

/// One slow launch can miss a limit by chance, so a miss is confirmed only by the median of three.
constexpr std::size_t launches_to_miss = 3;
/// A node is blamed once it fails with this many healthy partners, since one failed pair may be a bad link.
constexpr std::size_t min_witnesses = 2;
/// The same for a node that has also passed.
constexpr std::size_t min_witnesses_if_flaky = 3;

Suspect failure_in(const SweptCell& cell, const NodeSetResults& node_set, NodeIndices nodes, Suspect::State state,
                   const std::string& detail, std::set<std::string> causes = {}) {
  causes.insert(node_set.failure->cause);
  return {.nodes = std::move(nodes),
          .kind = node_set.hung() || node_set.unkillable() ? Suspect::Kind::hang : Suspect::Kind::failure,
          .state = state == Suspect::State::confirmed && is_schedulers_doing(node_set.failure->cause)
                       ? Suspect::State::unsettled
                       : state,
          .reason = fmt::format("failed {} ({}) {}", cell.id, join({causes.begin(), causes.end()}, ", "), detail)};
}

std::string failure_share(const NodeSetResults& node_set) {
  if (node_set.missed) return "over " + count_of(node_set.failures, "launch");
  return fmt::format("in {} of {} launches", node_set.failures, node_set.failures + node_set.passes);
}

Suspect::State state_of_node(const NodeSetResults& alone) {
  using enum Suspect::State;
  if (alone.missed) return alone.failures < launches_to_miss ? open : confirmed;
  // One launch that did not start may be the fault of a busy controller.
  if (alone.failures == 1 && alone.unstarted == 1) return alone.failed_last ? open : unsettled;
  return confirmed;
}

/// Whether several nodes ran the cell, and it failed in every launch for one cause that no node's own reading shows.
bool fails_alike_everywhere(const SweptCell& cell) {
  const auto& all = cell.node_sets;
  return all.size() > 1 &&
         std::ranges::all_of(all,
                             [&](const NodeSetResults& one) {
                               return one.passes == 0 && one.failure &&
                                      one.failure->cause == all.front().failure->cause;
                             }) &&
         !is_measured_on_node(all.front().failure->cause);
}

/// Tells a bad node from its partners, and from a bad link, by how each does with others.
class PairTracer {
 public:
  PairTracer(SweptCell& cell, const std::vector<SweptNode>& nodes)
      : cell_(cell), nodes_(nodes), passed_(nodes.size()), failed_(nodes.size()), blamed_(nodes.size()) {
    for (const auto& node_set : cell.node_sets) {
      for (const auto node : node_set.nodes) {
        passed_[node] = passed_[node] || node_set.passes > 0;
        if (node_set.failures > 0) failed_[node].push_back(&node_set);
      }
    }
  }

  void trace() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (!failed_[node].empty()) trace_node(node);
    }
    for (const auto& node_set : cell_.node_sets) {
      const auto is_sound = [&](std::size_t node) { return passed_[node] && !blamed_[node]; };
      if (node_set.failures > 0 && std::ranges::all_of(node_set.nodes, is_sound)) trace_link(node_set);
    }
  }

 private:
  void trace_node(std::size_t node) {
    Strings witnesses;
    std::set<std::string> causes;
    std::size_t failures = 0;
    for (const auto* node_set : failed_[node]) {
      const auto partner = node_set->nodes[node_set->nodes[0] == node ? 1 : 0];
      if (is_schedulers_doing(node_set->failure->cause)) continue;
      // A node that fails only now and then is blamed by partners that never fail without it.
      if (!passed_[partner] || (passed_[node] && failed_[partner].size() > 1)) continue;
      witnesses.push_back(nodes_[partner].name);
      causes.insert(node_set->failure->cause);
      failures += node_set->failures;
    }
    const NodeSetResults& shown = **std::ranges::max_element(failed_[node], {}, &NodeSetResults::hung);
    blamed_[node] = witnesses.size() >= (passed_[node] ? min_witnesses_if_flaky : min_witnesses) &&
                    (!shown.missed || failures >= launches_to_miss);
    if (blamed_[node]) {
      cell_.suspects.push_back(failure_in(cell_, shown, {node}, Suspect::State::confirmed,
                                          fmt::format("with {}, which pass with others", format_host_list(witnesses)),
                                          causes));
    } else if (!passed_[node]) {
      cell_.suspects.push_back(failure_in(cell_, shown, {node}, Suspect::State::open,
                                          "with too few good partners to tell whose fault it is"));
    }
    if (blamed_[node] || !passed_[node]) cell_.unproven.insert(node);
  }

  void trace_link(const NodeSetResults& link) {
    using enum Suspect::State;
    const bool enough = link.failures >= (link.missed ? launches_to_miss : 2);
    // A launch that never started has not used the link.
    const auto state = enough && link.unstarted < link.failures           ? confirmed
                       : enough || (link.passes > 0 && !link.failed_last) ? unsettled
                                                                          : open;
    cell_.suspects.push_back(failure_in(cell_, link, link.nodes, state, failure_share(link)));
  }

  SweptCell& cell_;
  const std::vector<SweptNode>& nodes_;
  std::vector<bool> passed_;
  std::vector<std::vector<const NodeSetResults*>> failed_;
  std::vector<bool> blamed_;
};

}  // namespace

void trace_failures(SweptCell& cell, const std::vector<SweptNode>& nodes) {
  if (cell.width == 2) {
    PairTracer(cell, nodes).trace();
    return;
  }
  const bool is_set_up = fails_alike_everywhere(cell);
  for (const auto& node_set : cell.node_sets) {
    if (node_set.failures == 0) continue;
    const auto state = state_of_node(node_set);
    cell.suspects.push_back(is_set_up && state == Suspect::State::confirmed
                                ? failure_in(cell, node_set, node_set.nodes, Suspect::State::unsettled,
                                             "as every node did, so suspect the set-up first")
                                : failure_in(cell, node_set, node_set.nodes, state, failure_share(node_set)));
    cell.unproven.insert(node_set.nodes.front());
  }
}

}  // namespace launchmatrix
