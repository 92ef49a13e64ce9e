#include "harness/run/sweep_planner.hpp"

#include <functional>
#include <optional>
#include <unordered_set>
#include <utility>

#include "results/verdict/sweep/sweep_state.hpp"
#include "results/verdict/verdict.hpp"

namespace launchmatrix {
namespace {

/// Bounds the rounds of nothing but retries, so that a sweep always ends.
constexpr int max_retry_rounds = 40;
/// Good twins or pairs that run beside the suspects, to show whether the whole machine has slowed down.
constexpr std::size_t control_count = 32;
/// With fewer nodes of a type, one round has too few pairs to compare, and each node meets several partners.
constexpr std::size_t few_nodes = 8;
constexpr std::size_t partners_among_few = 3;

/// Chooses the launches of one cell in one round.
class CellRound {
 public:
  CellRound(const SweepState& sweep_state, const SweptCell& cell, std::vector<bool> usable,
            std::vector<SweepLaunch>& trials)
      : sweep_state_(sweep_state),
        cell_(cell),
        usable_(std::move(usable)),
        trials_(trials),
        busy_(usable_.size()),
        passed_(usable_.size()),
        launches_(usable_.size()),
        met_(usable_.size()) {
    for (const auto& node_set : cell.node_sets) {
      for (const auto* launch : node_set.launches) round_ = std::max(round_, launch->round + 1);
      for (const auto node : node_set.nodes) {
        launches_[node] += static_cast<int>(std::ranges::count(node_set.launches, false, &CellRecord::retry));
        passed_[node] = passed_[node] || node_set.passes > 0;
        met_[node][node_set.nodes[node_set.nodes.front() == node ? cell.width - 1 : 0]] += node_set.launches.size();
      }
    }
  }

  /// Adds a retry for each open suspect. Returns the nodes that may hang, which must run nothing else in this round.
  NodeIndices retry_suspects() {
    NodeIndices hanging;
    std::set<NodeIndices> seen;
    for (const auto& suspect : cell_.suspects) {
      if (suspect.state == Suspect::State::confirmed) seen.insert(suspect.nodes);
    }
    for (const auto& suspect : cell_.suspects) {
      const auto& nodes = suspect.nodes;
      const bool can_run = std::ranges::all_of(nodes, [&](std::size_t node) { return usable_[node]; });
      if (suspect.state != Suspect::State::open || !can_run || !seen.insert(nodes).second) continue;
      const bool slow = suspect.kind == Suspect::Kind::slow;
      if (nodes.size() == cell_.width) {
        add(nodes, true);
      } else if (!retry_with_partner(nodes.front(), slow)) {
        continue;
      }
      if (slow) slow_types_.insert(type_of(nodes.front()));
      if (suspect.kind == Suspect::Kind::hang) append(hanging, nodes);
    }
    return hanging;
  }

  /// Launches the cell on the nodes that have had fewer than `rounds` launches or too few partners, except those
  /// `held`.
  void cover(int rounds, const std::set<std::size_t>& held) {
    std::map<std::size_t, std::size_t> twins;
    for (std::size_t node = 0; node < usable_.size(); ++node) twins[type_of(node)] += usable_[node] ? 1 : 0;
    const auto is_free = [&](std::size_t node) { return usable_[node] && !held.contains(node); };
    const auto lacks_partners = [&](std::size_t node) {
      const auto count = twins[type_of(node)];
      const auto met = std::ranges::count_if(
          met_[node], [&](const auto& entry) { return usable_[entry.first] && are_twins(node, entry.first); });
      return cell_.width == 2 && count < few_nodes && std::cmp_less(met, std::min(partners_among_few, count - 1));
    };
    std::vector<bool> needy(usable_.size());
    for (std::size_t node = 0; node < usable_.size(); ++node)
      needy[node] = is_free(node) && (launches_[node] < rounds || lacks_partners(node));

    for (std::size_t node = 0; node < usable_.size(); ++node) {
      if (!needy[node] || busy_[node]) continue;
      if (cell_.width == 1) {
        add({node}, false);
        continue;
      }
      const auto new_twin = [&](std::size_t other) { return are_twins(node, other) && !met_[node].contains(other); };
      const auto is_waiting = [&](std::size_t other) {
        return needy[other] && !busy_[other] && are_twins(node, other);
      };
      auto partner = find_partner(node, [&](std::size_t other) { return is_waiting(other) && new_twin(other); });
      if (!partner && launches_[node] < rounds) partner = find_partner(node, is_waiting);
      if (!partner) partner = find_partner(node, [&](std::size_t other) { return is_free(other) && new_twin(other); });
      if (!partner && launches_[node] < rounds) {
        partner = find_partner(node, [&](std::size_t other) { return is_free(other) && are_twins(node, other); });
        if (!partner) partner = find_partner(node, is_free);
      }
      if (partner) add({node, *partner}, false);
    }
  }

  void add_controls() {
    for (const auto type : slow_types_) {
      std::size_t added = 0;
      // Each round starts at another node, so that the same nodes are not always the controls.
      for (std::size_t step = 0; step < usable_.size() && added < control_count; ++step) {
        const auto node = (step + static_cast<std::size_t>(round_) * control_count * cell_.width) % usable_.size();
        if (type_of(node) != type || busy_[node] || !is_good(node)) continue;
        const auto fits = [&](std::size_t other) { return is_good(other) && are_twins(node, other); };
        auto partner = find_partner(node, [&](std::size_t other) { return fits(other) && !busy_[other]; });
        if (!partner && added == 0) partner = find_partner(node, fits);
        if (cell_.width == 2 && !partner) continue;
        add(cell_.width == 1 ? NodeIndices{node} : NodeIndices{node, *partner}, true);
        ++added;
      }
    }
  }

 private:
  std::size_t type_of(std::size_t node) const { return sweep_state_.nodes[node].type; }
  bool are_twins(std::size_t node, std::size_t other) const { return type_of(node) == type_of(other); }
  bool is_good(std::size_t node) const { return usable_[node] && passed_[node] && !cell_.unproven.contains(node); }

  /// Of the nodes that fit, the one paired least often with `node`. Ties go to the nearest, which most likely shares
  /// its switch.
  std::optional<std::size_t> find_partner(std::size_t node, const std::function<bool(std::size_t)>& fits) const {
    std::optional<std::size_t> best;
    for (std::size_t step = 2; step < 2 * usable_.size(); ++step) {
      const auto other = step % 2 == 0 ? node + step / 2 : node - step / 2;  // an underflow fails the next test
      if (other >= usable_.size() || !fits(other)) continue;
      if (!met_[node].contains(other)) return other;
      if (!best || met_[node].at(other) < met_[node].at(*best)) best = other;
    }
    return best;
  }

  bool retry_with_partner(std::size_t node, bool slow) {
    if (busy_[node]) return true;
    const auto good_twin = [&](std::size_t other) { return is_good(other) && are_twins(node, other); };
    const auto is_new = [&](std::size_t other) { return !met_[node].contains(other); };
    auto partner =
        find_partner(node, [&](std::size_t other) { return good_twin(other) && is_new(other) && !busy_[other]; });
    if (!partner) partner = find_partner(node, good_twin);
    // If all twins are suspects, only further launches among them can clear any.
    if (!partner && slow)
      partner = find_partner(node, [&](std::size_t other) { return usable_[other] && are_twins(node, other); });
    if (!slow) {
      // Do not repeat a failure with the same partner, except to reach the three launches that confirm a missed limit.
      if (partner && !is_new(*partner) && (met_[node].at(*partner) > 1 || met_[node].size() != 2)) partner.reset();
      if (!partner) partner = find_partner(node, [&](std::size_t other) { return is_good(other) && is_new(other); });
      // While no node is known to be good, pair the node with another suspect.
      if (!partner && met_[node].size() < partners_among_few)
        partner =
            find_partner(node, [&](std::size_t other) { return usable_[other] && !busy_[other] && is_new(other); });
    }
    if (partner) add({node, *partner}, true);
    return partner.has_value();
  }

  void add(NodeIndices nodes, bool retry) {
    std::ranges::sort(nodes);
    for (const auto node : nodes) busy_[node] = true;
    if (added_.insert(nodes).second) trials_.push_back({cell_.id, sweep_state_.names_of(nodes), round_, retry});
  }

  const SweepState& sweep_state_;
  const SweptCell& cell_;
  std::vector<bool> usable_;
  std::vector<SweepLaunch>& trials_;
  int round_ = 1;
  std::vector<bool> busy_;
  std::vector<bool> passed_;
  std::vector<int> launches_;                            ///< without retries
  std::vector<std::map<std::size_t, std::size_t>> met_;  ///< launches by partner
  std::set<std::size_t> slow_types_;
  std::set<NodeIndices> added_;
};

std::vector<SweepLaunch> round_of_width(const SweepState& sweep_state, std::size_t width, const Strings& present,
                                        int rounds, bool may_retry) {
  const std::unordered_set<std::string_view> here(present.begin(), present.end());
  const auto& out = width == 1 ? sweep_state.lost : sweep_state.unpaired;
  std::vector<bool> usable(sweep_state.nodes.size());
  for (std::size_t node = 0; node < usable.size(); ++node)
    usable[node] = here.contains(sweep_state.nodes[node].name) && !out.contains(node);

  std::vector<SweepLaunch> trials;
  std::vector<CellRound> cells;
  std::set<std::size_t> held;
  for (const auto& cell : sweep_state.cells) {
    if (cell.width != width) continue;
    auto& round = cells.emplace_back(sweep_state, cell, usable, trials);
    if (may_retry) std::ranges::copy(round.retry_suspects(), std::inserter(held, held.end()));
  }
  for (auto& round : cells) {
    round.cover(rounds, held);
    round.add_controls();
  }
  return trials;
}

/// Updates the run's planned ids: drops swept ids that never ran, adds those of `trials`, and groups them by cell.
void plan_ids(Run& run, const std::vector<SweepLaunch>& trials) {
  const Sweep& sweep = run.header.sweep;
  std::unordered_set<std::string> wanted;
  for (const auto& launch : run.launches) wanted.insert(launch.id);
  std::map<std::string_view, Strings> by_cell;
  for (const auto& id : run.header.planned) {
    if (sweep.cell_of(id).empty() || wanted.contains(id)) by_cell[sweep.cell_of(id)].push_back(id);
  }
  for (const auto& trial : trials) {
    if (const auto [id, is_new] = wanted.insert(swept_id(trial.cell, trial.nodes)); is_new)
      by_cell[trial.cell].push_back(*id);
  }
  Strings planned;
  for (const auto* cells : {&sweep.node_cells, &sweep.pair_cells}) {
    for (const auto& cell : *cells) append(planned, by_cell[cell]);
  }
  append(planned, by_cell[""]);
  run.header.planned = std::move(planned);
}

}  // namespace

std::vector<SweepLaunch> SweepPlanner::next_round(Run& run) {
  const auto sweep_state = judge_run(run).sweep;
  std::vector<SweepLaunch> trials;
  for (std::size_t width = 1; width <= 2 && trials.empty(); ++width) {
    int& spent = retry_rounds_.at(width - 1);
    trials = round_of_width(sweep_state, width, present_, run.header.rounds, spent < max_retry_rounds);
    if (!trials.empty() && std::ranges::all_of(trials, &SweepLaunch::retry)) ++spent;
  }
  plan_ids(run, trials);
  return trials;
}

}  // namespace launchmatrix
