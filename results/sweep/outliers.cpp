// Compares each node, GPU and link of a sweep with its twins, and tells a slow node from its partners and its links.
#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <limits>
#include <ranges>

#include "results/acceptance/links.hpp"
#include "results/parts.hpp"
#include "results/statistics.hpp"
#include "results/sweep/twin_figure.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

struct FigureKey {
  std::size_t type = 0;
  std::string suite;
  std::string name;
  std::string position;  ///< of a part within its nodes; empty for the figure of the whole launch

  auto operator<=>(const FigureKey&) const = default;
};

/// A suspicion, before those about the parts of one figure are put together.
struct Outlier {
  Suspicion suspicion;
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
        usual_cost_(calibration.usual_cost),
        test_(calibration.test),
        found_(found) {
    for (const auto& [places, readings] : figure.units) {
      const Unit& unit = units_.emplace_back(places, readings_in(readings), test_.level_of(readings_in(readings)));
      for (const auto node : places) by_node_[node].push_back(&unit);
    }
  }

  void search() {
    if (figure_.width() == 2) doubt_nodes();
    for (const auto& unit : units_) {
      if (!is_innocent(unit)) continue;
      for (const auto* reading : unit.readings) innocent_.push_back(reading->excess);
    }
    std::ranges::sort(innocent_);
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
    Places nodes;
    Readings readings;
    double level = 0;
  };

  bool has_doubted_end(const Unit& link, std::size_t other_than) const {
    return std::ranges::any_of(link.nodes,
                               [&](std::size_t node) { return node != other_than && doubted_.contains(node); });
  }

  /// Whether its launches show how often good twins are slow.
  bool is_innocent(const Unit& unit) const {
    return unit.level < test_.threshold / 2 ||
           (unit.readings.size() == 1 && unit.readings.front()->launch->retry && !has_doubted_end(unit, nodes_.size()));
  }

  int last_planned_round(std::size_t node) const {
    int round = 0;
    for (const Unit* link : by_node_.at(node)) {
      for (const auto* reading : link->readings)
        round = reading->launch->retry ? round : std::max(round, reading->launch->round);
    }
    return round;
  }

  /// A node is in doubt if it was slow with every partner, or ever since its last planned launch, or with most of the
  /// partners that were not.
  void doubt_nodes() {
    for (const auto& [node, links] : by_node_) {
      const int since = last_planned_round(node);
      const auto is_slow_since = [&](const Unit* link) {
        return std::ranges::all_of(link->readings, [&](const Reading* one) {
          return one->launch->round < since || one->excess > test_.threshold;
        });
      };
      if (std::ranges::all_of(links, [&](const Unit* link) { return link->level > test_.threshold / 2; }) ||
          std::ranges::all_of(links, is_slow_since))
        doubted_.insert(node);
    }
    Places mostly_slow;
    for (const auto& [node, links] : by_node_) {
      Samples levels;
      for (const Unit* link : links) {
        if (!has_doubted_end(*link, node)) levels.push_back(link->level);
      }
      if (!levels.empty() && median(levels) > test_.threshold / 3) mostly_slow.push_back(node);
    }
    doubted_.insert(mostly_slow.begin(), mostly_slow.end());
  }

  /// `own` are left out of the count, which errs on the high side.
  std::optional<Slowness> slowness_of(const Readings& readings, const std::vector<const Unit*>& own) const {
    return find_slowness(readings, test_, [&](double excess) {
      auto launches = std::ssize(innocent_);
      auto spikes = innocent_.end() - std::ranges::upper_bound(innocent_, excess);
      for (const Unit* unit : own) {
        if (!is_innocent(*unit)) continue;
        launches -= std::ssize(unit->readings);
        spikes -= std::ranges::count_if(unit->readings, [&](const Reading* one) { return one->excess > excess; });
      }
      return static_cast<double>(spikes + 1) / static_cast<double>(launches + 1);
    });
  }

  /// Only launches with good partners speak of a node, and those with one partner may speak of their link.
  /// Returns whether the node is suspected.
  bool weigh_node_in_pairs(std::size_t node) {
    Readings readings;
    for (const Unit* link : by_node_.at(node)) {
      if (!has_doubted_end(*link, node)) append(readings, link->readings);
    }
    std::ranges::stable_sort(readings, {}, [](const Reading* reading) { return reading->launch->round; });
    const bool is_doubted = doubted_.contains(node);
    if (is_doubted && (readings.empty() || readings.back()->launch->round < last_planned_round(node))) {
      add({node}, {}, 0);
      return true;
    }
    auto slowness = readings.empty() ? std::nullopt : slowness_of(readings, by_node_.at(node));
    if (!slowness) return false;

    std::map<const Subject*, std::size_t> by_partner;
    for (const auto* reading : slowness->slow) ++by_partner[reading->subject];
    const auto is_most = [&](std::size_t slow) { return 2 * slow > slowness->slow.size(); };
    const bool is_spread = by_partner.size() >= 2 && std::ranges::none_of(std::views::values(by_partner), is_most);
    const bool is_intermittent = slowness->pattern == Slowness::Pattern::intermittent;
    if (!is_doubted && !(is_intermittent && is_spread)) return false;
    if (slowness->state == Suspicion::State::confirmed &&
        (is_intermittent ? !is_spread || by_partner.size() < 3 : by_partner.size() < 2))
      slowness->state = Suspicion::State::open;
    add({node}, *slowness, readings.size());
    return true;
  }

  void weigh_unit(const Unit& unit) {
    // Retries try new links by the way. To follow up each one that was a little slow once would never end.
    const bool is_stray = unit.nodes.size() == 2 && unit.readings.size() == 1 && unit.readings.front()->launch->retry;
    if (is_stray && unit.level < std::max(2 * test_.threshold, 0.7)) return;
    if (const auto slowness = slowness_of(unit.readings, {&unit})) add(unit.nodes, *slowness, unit.readings.size());
  }

  std::string part_of(const Reading& reading, const Places& places) const {
    auto part = figures_of(*find_result(*reading.launch, key_.suite)).at(reading.index).part;
    if (!part) return "";
    for (const Rank* rank : ranks_of_part(*reading.launch, *part)) {
      if (std::ranges::none_of(places, [&](std::size_t node) { return nodes_[node].has_host(rank->host); }))
        std::erase(part->ranks, rank->rank);
    }
    return name_of_part(*reading.launch, *part);
  }

  void add(const Places& places, const Slowness& slowness, std::size_t launches) {
    Outlier outlier{{.nodes = places,
                     .kind = Suspicion::Kind::slow,
                     .state = slowness.state,
                     .excess = slowness.excess,
                     .suite = key_.suite},
                    &key_};
    Suspicion& suspicion = outlier.suspicion;
    for (const auto* reading : slowness.slow) {
      if (!has(suspicion.cells, reading->subject->id)) suspicion.cells.push_back(reading->subject->id);
    }
    suspicion.reason = fmt::format("was slow in {} {} of {}", key_.suite, key_.name, cell_.id);
    if (launches == 0) {
      suspicion.reason += ", with no good partner";
    } else {
      const auto value_at = [&](double excess) {
        return format_value(value_at_cost(usual_cost_ + excess, figure_.kind), figure_.kind);
      };
      suspicion.reason +=
          fmt::format(": {} where its twins have {}, in {}{} of {} launches", value_at(slowness.excess), value_at(0),
                      slowness.pattern == Slowness::Pattern::late ? "the last " : "", slowness.slow.size(), launches);
    }
    if (!slowness.slow.empty() && !key_.position.empty()) outlier.part = part_of(*slowness.slow.back(), places);
    if (places.size() == 1) cell_.unproven.insert(places.front());
    found_.push_back(std::move(outlier));
  }

  SweptCell& cell_;
  const std::vector<SweptNode>& nodes_;
  const FigureKey& key_;
  const TwinFigure& figure_;
  double usual_cost_;
  SlownessTest test_;
  std::vector<Outlier>& found_;
  std::deque<Unit> units_;
  std::map<std::size_t, std::vector<const Unit*>> by_node_;
  std::set<std::size_t> doubted_;
  Samples innocent_;  ///< the excesses of the good twins' launches, sorted
};

/// The nodes of `subject` that a figure was measured on, and what tells it from the other parts there.
std::pair<Places, std::string> locate(const Figure& figure, const CellRecord& launch, const Subject& subject,
                                      const std::vector<SweptNode>& nodes) {
  if (!figure.part) return {subject.nodes, ""};
  const auto ranks = ranks_of_part(launch, *figure.part);
  auto places = subject.nodes;
  std::erase_if(places, [&](std::size_t node) {
    return std::ranges::none_of(ranks, [&](const Rank* rank) { return nodes[node].has_host(rank->host); });
  });
  if (places.empty() || subject.nodes.size() == 1) return {subject.nodes, figure.key()};
  auto position = fmt::format("{} {}", places.size(), figure.part->label);
  for (const Rank* rank : ranks) position += fmt::format(" {}", rank->local_rank);
  return {places, position};
}

std::map<FigureKey, TwinFigure> gather_figures(SweptCell& cell, const std::vector<SweptNode>& nodes) {
  std::map<FigureKey, TwinFigure> figures;
  for (const auto& subject : cell.subjects) {
    for (const auto* launch : subject.launches) {
      for (const auto& result : launch->results) {
        if (result.status != Status::pass) continue;
        const auto measured = figures_of(result);
        for (const auto& [index, figure] : std::views::enumerate(measured)) {
          const auto [places, position] = locate(figure, *launch, subject, nodes);
          // What is measured within the nodes of a pair says nothing of how slow a link could be unseen.
          const bool counts =
              cell.width == 1 || (places.size() == 2 && crosses_network(result) && !figure.name.contains("-intra"));
          for (const auto node : counts ? places : Places())
            cell.resolution.emplace(node, std::numeric_limits<double>::infinity());
          const auto type = nodes[places.front()].type;
          if (nodes[places.back()].type != type) continue;
          auto& twins = figures[{type, result.suite, figure.name, position}];
          twins.kind = figure.kind;
          twins.sets_resolution = counts;
          twins.units[places].push_back({&subject, launch, static_cast<std::size_t>(index), figure.cost()});
        }
      }
    }
  }
  for (auto& figure : std::views::values(figures)) {
    for (auto& unit : std::views::values(figure.units))
      std::ranges::stable_sort(unit, {}, [](const Reading& reading) { return reading.launch->round; });
  }
  return figures;
}

/// Names the GPUs or pairs that are slow, unless most of a node's are.
void name_parts(std::vector<Outlier>& outliers, const std::map<FigureKey, TwinFigure>& figures) {
  const auto whole_of = [](const FigureKey& key) { return FigureKey{key.type, key.suite, key.name, ""}; };
  std::map<FigureKey, std::size_t> part_counts;
  for (const auto& key : std::views::keys(figures)) part_counts[whole_of(key)] += key.position.empty() ? 0 : 1;
  std::map<std::pair<Places, FigureKey>, std::vector<Outlier*>> groups;
  for (auto& outlier : outliers) groups[{outlier.suspicion.nodes, whole_of(*outlier.key)}].push_back(&outlier);
  for (const auto& [key, group] : groups) {
    const auto worst =
        std::ranges::max(group, {}, [](const Outlier* one) { return one->suspicion.excess; })->suspicion.excess;
    Strings parts;
    for (const Outlier* outlier : group) {
      if (!outlier->part.empty() && outlier->suspicion.excess > worst / 2) parts.push_back(outlier->part);
    }
    if (parts.empty() || (parts.size() > 1 && 2 * parts.size() > part_counts[key.second])) continue;
    for (Outlier* outlier : group) outlier->suspicion.reason += ", at " + name_a_few(parts);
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
  for (auto& outlier : outliers) cell.suspicions.push_back(std::move(outlier.suspicion));
}

}  // namespace launchmatrix
