#include <fmt/format.h>

#include "results/sweep/evidence.hpp"
#include "results/sweep/host_ranges.hpp"

namespace launchmatrix {
namespace {

/// One slow launch can miss a limit, so that takes the median of three.
constexpr std::size_t launches_to_miss = 3;

Suspicion failure_in(const SweptCell& cell, const Subject& subject, Places nodes, Suspicion::State state,
                     const std::string& detail, std::set<std::string> causes = {}) {
  causes.insert(subject.failure->cause);
  return {.nodes = std::move(nodes),
          .kind = subject.hung() || subject.unkillable() ? Suspicion::Kind::hang : Suspicion::Kind::failure,
          .state = state,
          .reason = fmt::format("failed {} ({}) {}", cell.id, join({causes.begin(), causes.end()}, ", "), detail)};
}

std::string failure_share(const Subject& subject) {
  if (subject.missed) return "over " + count_of(subject.failures, "launch");
  return fmt::format("in {} of {} launches", subject.failures, subject.failures + subject.passes);
}

Suspicion::State state_of_node(const Subject& alone) {
  using enum Suspicion::State;
  if (alone.missed) return alone.failures < launches_to_miss ? open : confirmed;
  // One launch that did not start may be the fault of a busy controller.
  if (alone.failures == 1 && alone.unstarted == 1) return alone.failed_last ? open : unsettled;
  return confirmed;
}

/// Tells a bad node from its partners, and from a bad link, by how each does with others.
class PairTracer {
 public:
  PairTracer(SweptCell& cell, const std::vector<SweptNode>& nodes)
      : cell_(cell), nodes_(nodes), passed_(nodes.size()), failed_(nodes.size()), blamed_(nodes.size()) {
    for (const auto& subject : cell.subjects) {
      for (const auto node : subject.nodes) {
        passed_[node] = passed_[node] || subject.passes > 0;
        if (subject.failures > 0) failed_[node].push_back(&subject);
      }
    }
  }

  void trace() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (!failed_[node].empty()) trace_node(node);
    }
    for (const auto& subject : cell_.subjects) {
      const auto is_sound = [&](std::size_t node) { return passed_[node] && !blamed_[node]; };
      if (subject.failures > 0 && std::ranges::all_of(subject.nodes, is_sound)) trace_link(subject);
    }
  }

 private:
  void trace_node(std::size_t node) {
    Strings witnesses;
    std::set<std::string> causes;
    std::size_t failures = 0;
    for (const auto* subject : failed_[node]) {
      const auto partner = subject->nodes[subject->nodes[0] == node ? 1 : 0];
      // A dead partner's step can hold a good node's CPUs.
      if (subject->failure->cause == "step-resources-busy") continue;
      // A node that fails only now and then is blamed by partners that never fail without it.
      if (!passed_[partner] || (passed_[node] && failed_[partner].size() > 1)) continue;
      witnesses.push_back(nodes_[partner].name);
      causes.insert(subject->failure->cause);
      failures += subject->failures;
    }
    const Subject& shown = **std::ranges::max_element(failed_[node], {}, &Subject::hung);
    blamed_[node] = witnesses.size() >= (passed_[node] ? 3U : 2U) && (!shown.missed || failures >= launches_to_miss);
    if (blamed_[node]) {
      cell_.suspicions.push_back(failure_in(cell_, shown, {node}, Suspicion::State::confirmed,
                                            fmt::format("with {}, which pass with others", format_host_list(witnesses)),
                                            causes));
    } else if (!passed_[node]) {
      cell_.suspicions.push_back(failure_in(cell_, shown, {node}, Suspicion::State::open,
                                            "with too few good partners to tell whose fault it is"));
    }
    if (blamed_[node] || !passed_[node]) cell_.unproven.insert(node);
  }

  void trace_link(const Subject& link) {
    using enum Suspicion::State;
    const bool enough = link.failures >= (link.missed ? launches_to_miss : 2);
    // A launch that never started has not used the link.
    const auto state = enough && link.unstarted < link.failures ? confirmed
                       : enough || (link.passes > 0 && !link.failed_last)              ? unsettled
                                                                : open;
    cell_.suspicions.push_back(failure_in(cell_, link, link.nodes, state, failure_share(link)));
  }

  SweptCell& cell_;
  const std::vector<SweptNode>& nodes_;
  std::vector<bool> passed_;
  std::vector<std::vector<const Subject*>> failed_;
  std::vector<bool> blamed_;
};

}  // namespace

void trace_failures(SweptCell& cell, const std::vector<SweptNode>& nodes) {
  if (cell.width == 2) {
    PairTracer(cell, nodes).trace();
    return;
  }
  for (const auto& subject : cell.subjects) {
    if (subject.failures == 0) continue;
    cell.suspicions.push_back(failure_in(cell, subject, subject.nodes, state_of_node(subject), failure_share(subject)));
    cell.unproven.insert(subject.nodes.front());
  }
}

}  // namespace launchmatrix
