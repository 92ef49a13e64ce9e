// Costs are logarithms, so an excess of 0.1 is a slowdown of about 10%.
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "results/figures.hpp"
#include "results/statistics.hpp"
#include "results/sweep/evidence.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

/// The chance that a whole sweep names a good node, by each of its two tests.
constexpr double false_naming_chance = 0.004;
/// However much twins scatter, twice as slow is worth another launch, and three times as slow is not like them.
constexpr double always_suspect = 0.7;
constexpr double always_outlying = 1.1;
/// What the switches between two distant nodes add.
constexpr double switch_hops_us = 1.5;
constexpr std::size_t most_launches_of_a_suspect = 12;
constexpr std::size_t many_launches = 100;

/// One figure of one launch.
struct Reading {
  const Subject* subject;
  int round;
  bool retry;
  double cost;
  double excess = 0;  ///< over what is usual
};
using Readings = std::vector<const Reading*>;

/// One figure on all nodes of one type.
struct TwinFigure {
  Figure::Kind kind{};
  std::vector<Reading> readings;
};

/// The fewer the twins, the less is known of how good ones differ.
double least_slowdown(std::size_t twins) { return std::log(twins >= 8 ? 1.1 : twins >= 4 ? 1.2 : 1.5); }

/// It grows from the fastest launches that take in half of the nodes, since one bad node in four spoils half of the
/// pairs. A lucky launch takes in nothing: that needs a third of those on the same nodes.
Scatter usual_costs(Readings readings, std::size_t node_count, double least_reach) {
  std::ranges::sort(readings, {}, &Reading::cost);
  Samples kept;
  std::set<std::size_t> covered;
  std::map<const Subject*, int> lacking;
  for (const auto* reading : readings) ++lacking[reading->subject];
  for (const auto* reading : readings) {
    // Retries can make the slow launches the many, so a gap ends it too.
    if (2 * covered.size() >= node_count &&
        (3 * kept.size() >= readings.size() || reading->cost > kept.back() + least_reach))
      break;
    kept.push_back(reading->cost);
    lacking[reading->subject] -= 3;
    if (lacking[reading->subject] <= 0) covered.insert(reading->subject->nodes.begin(), reading->subject->nodes.end());
  }
  Scatter usual;
  for (std::size_t before = 0; before != kept.size();) {
    before = kept.size();
    usual = scatter_without_spikes(kept);
    const double reach = std::max(std::min(4.5 * usual.deviation, always_suspect), least_reach);
    while (kept.size() < readings.size() && readings[kept.size()]->cost <= usual.centre + reach)
      kept.push_back(readings[kept.size()]->cost);
  }
  return usual;
}

class OutlierSearch {
 public:
  /// `chances` is the number of such searches in the sweep.
  OutlierSearch(SweptCell& cell, std::string suite, std::string name, TwinFigure& figure, std::size_t chances)
      : cell_(cell), suite_(std::move(suite)), name_(std::move(name)), figure_(figure), chances_(chances) {
    for (const auto& reading : figure.readings) {
      all_.push_back(&reading);
      auto& own = by_subject_[reading.subject];
      own.push_back(&reading);
      if (own.size() > 1) continue;
      for (const auto node : reading.subject->nodes) by_node_[node].push_back(reading.subject);
    }
  }

  void search() {
    const bool has_twins = by_node_.size() >= 3;
    const double least = has_twins ? set_thresholds() : std::numeric_limits<double>::infinity();
    for (const auto& [node, subjects] : by_node_) {
      auto& resolution = cell_.resolution.try_emplace(node, std::expm1(least)).first->second;
      resolution = std::min(resolution, std::expm1(least));
    }
    if (!has_twins) return;
    discount_slow_rounds();
    doubt_nodes();
    cell_.unproven.insert(doubted_.begin(), doubted_.end());
    for (const auto* reading : all_) {
      if (doubted_in(*reading->subject) == 0) innocent_.push_back(reading);
    }
    for (const auto node : doubted_) weigh_node(node);
    for (const auto& [subject, readings] : by_subject_) {
      if (doubted_in(*subject) == 0 && mostly_slow(readings) && !is_stray(readings))
        weigh(subject->nodes, readings, true);
    }
  }

 private:
  /// Gives the least slowdown that these twins can show.
  double set_thresholds() {
    const double least = least_slowdown(by_node_.size() / cell_.width);
    // Where they can be spared, retries must not move the thresholds: each move would raise new suspects.
    auto planned = all_;
    std::erase_if(planned, [](const Reading* reading) { return reading->retry; });
    usual_ = usual_costs(planned.size() >= many_launches ? planned : all_, by_node_.size(), least);
    const bool is_time = figure_.kind == Figure::Kind::microseconds;
    const bool crosses_switches = is_time && cell_.width == 2;
    const double step_us = crosses_switches ? switch_hops_us : is_time ? least_step_us : 0;
    const double floor = std::max(least, std::log1p(step_us / std::exp(usual_.centre)));
    chance_ = false_naming_chance / static_cast<double>(chances_ * by_node_.size());
    const auto outlying = [&](const Scatter& scatter) {
      return std::max(std::min(scatter.limit(chance_), always_outlying), floor);
    };
    named_at_ = outlying(usual_);
    // What that would be if the scatter were well known. In between, more launches of the twins will tell.
    cleared_below_ = outlying({.deviation = usual_.deviation, .count = 1000});
    // Lower, so that a slow node's lucky launch is still measured again.
    suspect_at_ = std::max(std::min(3 * usual_.deviation, always_suspect), 0.7 * floor);
    for (auto& reading : figure_.readings) reading.excess = reading.cost - usual_.centre;
    return std::max(std::min(3 * usual_.deviation, always_outlying), least);
  }

  /// In a round in which even the nodes that began well are all slower, the whole machine is.
  void discount_slow_rounds() {
    std::map<std::size_t, const Reading*> first;
    for (const auto* reading : all_) {
      for (const auto node : reading->subject->nodes) {
        auto& earliest = first.try_emplace(node, reading).first->second;
        if (reading->round < earliest->round) earliest = reading;
      }
    }
    std::map<int, Samples> controls;
    for (const auto* reading : all_) {
      const auto began_well = [&](std::size_t node) { return first[node] != reading && !is_slow(first[node]); };
      if (std::ranges::all_of(reading->subject->nodes, began_well)) controls[reading->round].push_back(reading->excess);
    }
    std::map<int, double> shifts;
    for (const auto& [round, excesses] : controls) shifts[round] = excesses.size() < 2 ? 0 : std::ranges::min(excesses);
    for (auto& reading : figure_.readings) reading.excess -= std::max(shifts[reading.round], 0.0);
  }

  /// A node is in doubt if it was always slow, or mostly slow even with partners that were not.
  void doubt_nodes() {
    const auto slow = [&](const Subject* subject) { return mostly_slow(by_subject_.at(subject)); };
    for (const auto& [node, subjects] : by_node_) {
      if (std::ranges::all_of(subjects, slow)) doubted_.insert(node);
    }
    Places mostly;
    for (auto [node, subjects] : by_node_) {
      std::erase_if(subjects, [&](const Subject* subject) { return doubted_in(*subject) > 0; });
      if (4 * std::ranges::count_if(subjects, slow) >= 3 * std::ssize(subjects)) mostly.push_back(node);
    }
    doubted_.insert(mostly.begin(), mostly.end());
  }

  bool is_slow(const Reading* reading) const { return reading->excess > suspect_at_; }

  bool mostly_slow(const Readings& readings) const {
    return 4 * std::ranges::count_if(readings, [&](const Reading* one) { return is_slow(one); }) >=
           3 * std::ssize(readings);
  }

  std::ptrdiff_t doubted_in(const Subject& subject) const {
    return std::ranges::count_if(subject.nodes, [&](std::size_t node) { return doubted_.contains(node); });
  }

  /// Only launches alone or with a good partner speak of a node, and those with one partner may speak of their link.
  void weigh_node(std::size_t node) {
    Readings readings;
    std::size_t partners = 0;
    for (const auto* subject : by_node_.at(node)) {
      if (doubted_in(*subject) > 1) continue;
      append(readings, by_subject_.at(subject));
      ++partners;
    }
    weigh({node}, readings, partners >= cell_.width);
  }

  /// How often the launches of good nodes, other than those of `link`, come near `excess`. It errs on the high side.
  double spike_share(double excess, const Subject* link) const {
    const double level = std::max(suspect_at_, excess / 2);
    double launches = 1;
    double spikes = 1;
    for (const auto* reading : innocent_) {
      launches += reading->subject != link ? 1 : 0;
      spikes += reading->subject != link && reading->excess > level ? 1 : 0;
    }
    return spikes / launches;
  }

  /// Retries try new links by the way. To follow up each one that was a little slow once would never end.
  bool is_stray(const Readings& link) const {
    const Reading& first = *link.front();
    return link.size() == 1 && first.retry &&
           (first.excess < cleared_below_ ||
            (first.excess < always_suspect && spike_share(first.excess, first.subject) > 0.02));
  }

  /// Whether passing slow launches, as often as good nodes have them, could make `slow` out of `launches`.
  bool could_be_spikes(const Samples& slow, std::size_t launches, const Subject* link) const {
    // A few launches tell little of how often that is.
    if (slow.size() < (innocent_.size() < many_launches ? 4U : 3U)) return true;
    const double share = spike_share(std::ranges::min(slow), link);
    double chance = 1;
    for (std::size_t i = 1; i <= slow.size(); ++i)
      chance *= share * static_cast<double>(launches - slow.size() + i) / static_cast<double>(i);
    return chance > chance_;
  }

  void weigh(const Places& nodes, const Readings& readings, bool can_be_named) {
    Suspicion suspicion{.nodes = nodes, .kind = Suspicion::Kind::slow, .suite = suite_};
    Samples excesses;
    Samples slow;
    for (const auto* reading : readings) {
      excesses.push_back(reading->excess);
      if (is_slow(reading)) slow.push_back(reading->excess);
      if (!has(suspicion.cells, reading->subject->id)) suspicion.cells.push_back(reading->subject->id);
    }
    suspicion.reason = fmt::format("was slow in {} {} of {}", suite_, name_, cell_.id);
    if (readings.empty()) {
      suspicion.reason += ", with no good partner";
    } else {
      suspicion.excess = median(excesses);
      const bool is_last = readings.size() >= most_launches_of_a_suspect;
      if (!mostly_slow(readings) || (readings.size() >= 3 && suspicion.excess < (is_last ? named_at_ : cleared_below_)))
        return;
      if (can_be_named && suspicion.excess >= named_at_ &&
          !could_be_spikes(slow, readings.size(), nodes.size() == 2 ? readings[0]->subject : nullptr)) {
        suspicion.state = Suspicion::State::confirmed;
      } else if (is_last) {
        suspicion.state = Suspicion::State::unsettled;
      }
      suspicion.reason += fmt::format(": {} where its twins have {}, in {} of {} launches", value_at(suspicion.excess),
                                      value_at(0), slow.size(), readings.size());
    }
    cell_.suspicions.push_back(std::move(suspicion));
  }

  std::string value_at(double excess) const {
    return format_value(value_at_cost(usual_.centre + excess, figure_.kind), figure_.kind);
  }

  SweptCell& cell_;
  std::string suite_;
  std::string name_;
  TwinFigure& figure_;
  std::size_t chances_;
  Readings all_;
  std::map<const Subject*, Readings> by_subject_;
  std::map<std::size_t, std::vector<const Subject*>> by_node_;

  Scatter usual_;
  double chance_ = 0;
  double suspect_at_ = 0;
  double cleared_below_ = 0;
  double named_at_ = 0;
  std::set<std::size_t> doubted_;
  Readings innocent_;
};

}  // namespace

void find_outliers(SweptCell& cell, const std::vector<SweptNode>& nodes, std::size_t cell_count) {
  std::map<std::tuple<std::size_t, std::string, std::string>, TwinFigure> figures;
  for (const auto& subject : cell.subjects) {
    const auto type = nodes[subject.nodes.front()].type;
    const bool has_type = nodes[subject.nodes.back()].type == type;
    for (const auto* launch : subject.launches) {
      for (const auto& result : launch->results) {
        for (const auto& figure : result.status == Status::pass ? figures_of(result) : Figures()) {
          if (!has_type) {
            for (const auto node : subject.nodes)
              cell.resolution.emplace(node, std::numeric_limits<double>::infinity());
            continue;
          }
          auto& twins = figures[{type, result.suite, figure.name}];
          twins.kind = figure.kind;
          twins.readings.push_back({&subject, launch->round, launch->retry, figure.cost()});
        }
      }
    }
  }
  for (auto& [key, figure] : figures)
    OutlierSearch(cell, std::get<1>(key), std::get<2>(key), figure, figures.size() * cell_count).search();
}

}  // namespace launchmatrix
