// Compares each node, GPU and link of a sweep with its twins, and tells a slow node from its partners and its links.
#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <limits>
#include <ranges>

#include "results/record/cell.hpp"
#include "results/record/links.hpp"
#include "results/verdict/sweep/twin_figure.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

/// About log(2): a link that ran once, as a retry, is followed up only if it was at least twice as slow.
constexpr double min_lone_retry_excess = 0.7;
/// A node must be slow with this many partners to be confirmed, since one slow pair may be a slow link.
constexpr std::size_t min_slow_partners = 2;
/// The same for a node that is slow only in some launches.
constexpr std::size_t min_spike_partners = 3;

struct FigureKey {
  std::size_t type = 0;
  std::string suite;
  std::string name;
  std::string position;  ///< of a part within its nodes; empty for the figure of the whole launch

  auto operator<=>(const FigureKey&) const = default;
};

/// A suspect in one figure, before `name_parts` groups the GPUs or pairs of that figure.
struct Outlier {
  Suspect suspect;
  const FigureKey* key = nullptr;
  std::string part;
};

class OutlierSearch {
 public:
  OutlierSearch(SweptCell& cell, const std::vector<SweptNode>& nodes, const FigureKey& key, const TwinFigure& figure,
                const Calibration& calibration, std::vector<Outlier>& found)
      : cell_(cell),
        nodes_(nodes),
        key_(key),
        figure_(figure),
        typical_cost_(calibration.typical_cost),
        test_(calibration.test),
        found_(found) {
    for (const auto& [on_nodes, samples] : figure.units) {
      Unit& unit = units_.emplace_back(on_nodes);
      for (const auto& sample : samples) unit.samples.push_back(&sample);
      unit.level = test_.level_of(unit.samples);
      for (const auto node : on_nodes) by_node_[node].push_back(&unit);
    }
  }

  void search() {
    if (figure_.width() == 2) find_suspect_nodes();
    for (const auto& unit : units_) {
      if (!is_healthy(unit)) continue;
      for (const auto* sample : unit.samples) healthy_samples_.push_back(sample->excess);
    }
    std::ranges::sort(healthy_samples_);
    std::set<std::size_t> slow_nodes;
    for (const auto node : std::views::keys(by_node_)) {
      if (figure_.width() == 2 && weigh_node_in_pairs(node)) slow_nodes.insert(node);
    }
    for (const auto& unit : units_) {
      if (std::ranges::none_of(unit.nodes, [&](std::size_t node) { return slow_nodes.contains(node); }))
        weigh_unit(unit);
    }
  }

 private:
  /// A node, or in pairs a link.
  struct Unit {
    NodeIndices nodes;
    LaunchSamples samples;
    double level = 0;
  };

  bool has_suspect_end(const Unit& link, std::size_t other_than) const {
    return std::ranges::any_of(link.nodes,
                               [&](std::size_t node) { return node != other_than && suspect_nodes_.contains(node); });
  }

  /// Whether the unit counts as healthy, so that its launches estimate how often healthy twins are slow.
  bool is_healthy(const Unit& unit) const {
    return unit.level < test_.threshold / 2 ||
           (unit.samples.size() == 1 && unit.samples.front()->launch->retry && !has_suspect_end(unit, nodes_.size()));
  }

  int last_planned_round(std::size_t node) const {
    int round = 0;
    for (const Unit* link : by_node_.at(node)) {
      for (const auto* sample : link->samples)
        round = sample->launch->retry ? round : std::max(round, sample->launch->round);
    }
    return round;
  }

  /// A node is a suspect if it was slow with every partner, in every launch since its last planned one, or with most of
  /// its partners that are not suspects.
  void find_suspect_nodes() {
    for (const auto& [node, links] : by_node_) {
      const int since = last_planned_round(node);
      const auto is_slow_since = [&](const Unit* link) {
        return std::ranges::all_of(link->samples, [&](const LaunchSample* one) {
          return one->launch->round < since || one->excess > test_.threshold;
        });
      };
      if (std::ranges::all_of(links, [&](const Unit* link) { return link->level > test_.threshold / 2; }) ||
          std::ranges::all_of(links, is_slow_since))
        suspect_nodes_.insert(node);
    }
    NodeIndices mostly_slow;
    for (const auto& [node, links] : by_node_) {
      Samples levels;
      for (const Unit* link : links) {
        if (!has_suspect_end(*link, node)) levels.push_back(link->level);
      }
      if (!levels.empty() && median(levels) > test_.threshold / 3) mostly_slow.push_back(node);
    }
    suspect_nodes_.insert(mostly_slow.begin(), mostly_slow.end());
  }

  /// Tests `samples` against the spike rate of the healthy units other than `own`. The rate errs on the high side.
  std::optional<Slowness> slowness_of(const LaunchSamples& samples, const std::vector<const Unit*>& own) const {
    return find_slowness(samples, test_, [&](double excess) {
      auto launches = std::ssize(healthy_samples_);
      auto spikes = healthy_samples_.end() - std::ranges::upper_bound(healthy_samples_, excess);
      for (const Unit* unit : own) {
        if (!is_healthy(*unit)) continue;
        launches -= std::ssize(unit->samples);
        spikes -= std::ranges::count_if(unit->samples, [&](const LaunchSample* one) { return one->excess > excess; });
      }
      return static_cast<double>(spikes + 1) / static_cast<double>(launches + 1);
    });
  }

  /// Judges a node by its launches with healthy partners, and returns whether it is a suspect. Slowness with only one
  /// partner may be the link's fault, so it does not confirm the node.
  bool weigh_node_in_pairs(std::size_t node) {
    LaunchSamples samples;
    for (const Unit* link : by_node_.at(node)) {
      if (!has_suspect_end(*link, node)) append(samples, link->samples);
    }
    std::ranges::stable_sort(samples, {}, [](const LaunchSample* sample) { return sample->launch->round; });
    const bool is_suspect = suspect_nodes_.contains(node);
    if (is_suspect && (samples.empty() || samples.back()->launch->round < last_planned_round(node))) {
      add({node}, {}, 0);
      return true;
    }
    auto slowness = samples.empty() ? std::nullopt : slowness_of(samples, by_node_.at(node));
    if (!slowness) return false;

    std::map<const NodeSetResults*, std::size_t> by_partner;
    for (const auto* sample : slowness->slow) ++by_partner[sample->node_set];
    const auto is_most = [&](std::size_t slow) { return 2 * slow > slowness->slow.size(); };
    const bool is_spread = by_partner.size() >= 2 && std::ranges::none_of(std::views::values(by_partner), is_most);
    const bool is_intermittent = slowness->pattern == Slowness::Pattern::intermittent;
    if (!is_suspect && !(is_intermittent && is_spread)) return false;
    if (slowness->state == Suspect::State::confirmed &&
        (is_intermittent ? !is_spread || by_partner.size() < min_spike_partners
                         : by_partner.size() < min_slow_partners))
      slowness->state = Suspect::State::open;
    add({node}, *slowness, samples.size());
    return true;
  }

  void weigh_unit(const Unit& unit) {
    // A retry pairs nodes that have not met. One slightly slow result on such a pair is ignored, or the sweep would
    // never end.
    const bool is_stray = unit.nodes.size() == 2 && unit.samples.size() == 1 && unit.samples.front()->launch->retry;
    if (is_stray && unit.level < std::max(2 * test_.threshold, min_lone_retry_excess)) return;
    if (const auto slowness = slowness_of(unit.samples, {&unit})) add(unit.nodes, *slowness, unit.samples.size());
  }

  std::string part_of(const LaunchSample& sample, const NodeIndices& on_nodes) const {
    auto part = figures_of(*find_result(*sample.launch, key_.suite)).at(sample.index).part;
    if (!part) return "";
    for (const Rank* rank : ranks_of_part(*sample.launch, *part)) {
      if (std::ranges::none_of(on_nodes, [&](std::size_t node) { return nodes_[node].has_host(rank->host); }))
        std::erase(part->ranks, rank->rank);
    }
    return name_of_part(*sample.launch, *part);
  }

  void add(const NodeIndices& on_nodes, const Slowness& slowness, std::size_t launches) {
    Outlier outlier{{.nodes = on_nodes,
                     .kind = Suspect::Kind::slow,
                     .state = slowness.state,
                     .excess = slowness.excess,
                     .suite = key_.suite},
                    &key_};
    Suspect& suspect = outlier.suspect;
    for (const auto* sample : slowness.slow) {
      if (!has(suspect.cells, sample->node_set->id)) suspect.cells.push_back(sample->node_set->id);
    }
    suspect.reason = fmt::format("was slow in {} {} of {}", key_.suite, key_.name, cell_.id);
    if (launches == 0) {
      suspect.reason += ", with no good partner";
    } else if (slowness.state == Suspect::State::open && slowness.excess < test_.threshold) {
      suspect.reason =
          fmt::format("had too few launches to rule out a slowdown in {} {} of {}", key_.suite, key_.name, cell_.id);
    } else {
      const auto value_at = [&](double excess) {
        return format_value(value_at_cost(typical_cost_ + excess, figure_.kind), figure_.kind);
      };
      suspect.reason +=
          fmt::format(": {} where its twins have {}, in {}{} of {} launches", value_at(slowness.excess), value_at(0),
                      slowness.pattern == Slowness::Pattern::late ? "the last " : "", slowness.slow.size(), launches);
    }
    if (!slowness.slow.empty() && !key_.position.empty()) outlier.part = part_of(*slowness.slow.back(), on_nodes);
    if (on_nodes.size() == 1) cell_.unproven.insert(on_nodes.front());
    found_.push_back(std::move(outlier));
  }

  SweptCell& cell_;
  const std::vector<SweptNode>& nodes_;
  const FigureKey& key_;
  const TwinFigure& figure_;
  double typical_cost_;
  SlownessTest test_;
  std::vector<Outlier>& found_;
  std::deque<Unit> units_;
  std::map<std::size_t, std::vector<const Unit*>> by_node_;
  std::set<std::size_t> suspect_nodes_;
  Samples healthy_samples_;  ///< the excesses of the good twins' launches, sorted
};

/// The nodes of `node_set` that a figure was measured on, and what tells it from the other parts there.
std::pair<NodeIndices, std::string> locate(const Figure& figure, const CellRecord& launch,
                                           const NodeSetResults& node_set, const std::vector<SweptNode>& nodes) {
  if (!figure.part) return {node_set.nodes, ""};
  const auto ranks = ranks_of_part(launch, *figure.part);
  auto on_nodes = node_set.nodes;
  std::erase_if(on_nodes, [&](std::size_t node) {
    return std::ranges::none_of(ranks, [&](const Rank* rank) { return nodes[node].has_host(rank->host); });
  });
  if (on_nodes.empty() || node_set.nodes.size() == 1) return {node_set.nodes, figure.key()};
  auto position = fmt::format("{} {}", on_nodes.size(), figure.part->label);
  for (const Rank* rank : ranks) position += fmt::format(" {}", rank->local_rank);
  return {on_nodes, position};
}

std::map<FigureKey, TwinFigure> gather_figures(SweptCell& cell, const std::vector<SweptNode>& nodes) {
  std::map<FigureKey, TwinFigure> figures;
  for (const auto& node_set : cell.node_sets) {
    for (const auto* launch : node_set.launches) {
      for (const auto& result : launch->results) {
        if (result.status != Status::pass) continue;
        const auto measured = figures_of(result);
        for (const auto& [index, figure] : std::views::enumerate(measured)) {
          const auto [on_nodes, position] = locate(figure, *launch, node_set, nodes);
          // In a sweep of pairs, only figures that cross the network count towards the smallest detectable slowdown.
          const bool counts =
              cell.width == 1 || (on_nodes.size() == 2 && crosses_network(result) && !figure.name.contains("-intra"));
          for (const auto node : counts ? on_nodes : NodeIndices())
            cell.resolution.emplace(node, std::numeric_limits<double>::infinity());
          const auto type = nodes[on_nodes.front()].type;
          if (nodes[on_nodes.back()].type != type) continue;
          auto& twins = figures[{type, result.suite, figure.name, position}];
          twins.kind = figure.kind;
          twins.sets_resolution = counts;
          twins.units[on_nodes].push_back({&node_set, launch, static_cast<std::size_t>(index), figure.cost()});
        }
      }
    }
  }
  for (auto& figure : std::views::values(figures)) {
    for (auto& unit : std::views::values(figure.units))
      std::ranges::stable_sort(unit, {}, [](const LaunchSample& sample) { return sample.launch->round; });
  }
  return figures;
}

/// Names the GPUs or pairs that are slow, unless most of a node's are.
void name_parts(std::vector<Outlier>& outliers, const std::map<FigureKey, TwinFigure>& figures) {
  const auto whole_of = [](const FigureKey& key) { return FigureKey{key.type, key.suite, key.name, ""}; };
  std::map<FigureKey, std::size_t> part_counts;
  for (const auto& key : std::views::keys(figures)) part_counts[whole_of(key)] += key.position.empty() ? 0 : 1;
  std::map<std::pair<NodeIndices, FigureKey>, std::vector<Outlier*>> groups;
  for (auto& outlier : outliers) groups[{outlier.suspect.nodes, whole_of(*outlier.key)}].push_back(&outlier);
  for (const auto& [key, group] : groups) {
    const auto worst =
        std::ranges::max(group, {}, [](const Outlier* one) { return one->suspect.excess; })->suspect.excess;
    Strings parts;
    for (const Outlier* outlier : group) {
      if (!outlier->part.empty() && outlier->suspect.excess > worst / 2) parts.push_back(outlier->part);
    }
    if (parts.empty() || (parts.size() > 1 && 2 * parts.size() > part_counts[key.second])) continue;
    for (Outlier* outlier : group) outlier->suspect.reason += ", at " + name_a_few(parts);
  }
}

}  // namespace

void find_outliers(SweptCell& cell, const std::vector<SweptNode>& nodes, std::size_t cell_count) {
  auto figures = gather_figures(cell, nodes);
  std::vector<Outlier> outliers;
  for (auto& [key, figure] : figures) {
    if (!figure.has_twins()) continue;
    const auto calibration = calibrate(figure, figures.size() * cell_count);
    const double least = std::expm1(calibration.test.threshold);
    if (figure.sets_resolution) {
      for (const auto node : figure.nodes()) cell.resolution[node] = std::min(cell.resolution[node], least);
      cell.coarsest_resolution = std::max(cell.coarsest_resolution, least);
    }
    OutlierSearch(cell, nodes, key, figure, calibration, outliers).search();
  }
  name_parts(outliers, figures);
  for (auto& outlier : outliers) cell.suspects.push_back(std::move(outlier.suspect));
}

}  // namespace launchmatrix
