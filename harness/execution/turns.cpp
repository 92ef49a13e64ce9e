#include "harness/execution/turns.hpp"

#include <fmt/format.h>

#include "results/sweep/standing.hpp"
#include "results/verdict.hpp"

namespace launchmatrix {
namespace {

std::set<std::size_t> given_up_nodes(const Running& running) {
  if (!running.run.header.sweep.covers_nodes()) return {};
  const auto cells = judge_run(running.run).cells;
  const auto standing = standing_of(running.run, cells);
  const auto places = places_by_name(running.venue.site.allocation());
  std::set<std::size_t> nodes;
  for (const auto node : standing.lost) {
    if (const auto found = places.find(standing.nodes[node].name); found != places.end()) nodes.insert(found->second);
  }
  return nodes;
}

}  // namespace

Strings TurnDriver::nodes() const { return keys_of(places_by_name(running_.venue.site.allocation())); }

std::string TurnDriver::launch_trials(const std::vector<Trial>& trials) {
  const auto places = places_by_name(running_.venue.site.allocation());
  std::unordered_map<std::string_view, std::size_t> cells;
  for (const auto& cell : running_.cells) cells.emplace(cell.id, cells.size());
  std::list<Turn> turns;
  for (const auto& trial : trials) {
    auto& turn = turns.emplace_back(Turn{.cell = cells.at(trial.cell),
                                         .id = swept_id(trial.cell, trial.nodes),
                                         .round = trial.round,
                                         .retry = trial.retry});
    for (const auto& name : trial.nodes) turn.nodes.push_back(places.at(name));
  }
  turns.sort([](const Turn& first, const Turn& second) { return first.cell < second.cell; });
  return run_turns(running_, std::move(turns));
}

std::string TurnDriver::launch_planned_cells() {
  const RunHeader& header = running_.run.header;
  const auto finished = finished_rounds(running_.run);
  std::list<Turn> turns;
  // Round by round, so that the launches of cells that will be compared alternate.
  for (int round = 1; round <= header.rounds; ++round) {
    for (std::size_t i = 0; i < running_.cells.size(); ++i) {
      const auto& id = running_.cells[i].id;
      if (!finished.contains({id, round}) && !header.sweep.sweeps(id)) turns.push_back({i, id, round});
    }
  }
  return turns.empty() ? "" : run_turns(running_, std::move(turns), given_up_nodes(running_));
}

std::string TurnDriver::launch_again(const std::set<std::string>& ids) {
  fmt::print(stderr, "Measuring {} again\n", count_of(ids.size(), "cell"));
  const RunHeader& header = running_.run.header;
  const auto places = places_by_name(running_.venue.site.allocation());
  const auto given_up = given_up_nodes(running_);
  std::list<Turn> turns;
  for (const auto& rounds : rounds_by_cell(running_.run)) {
    const CellRecord& last = *rounds.back();
    if (!ids.contains(last.id)) continue;
    const auto swept = header.sweep.cell_of(last.id);
    const auto cell = std::ranges::find(running_.cells, swept.empty() ? last.id : swept, &Cell::id);
    Turn turn{static_cast<std::size_t>(cell - running_.cells.begin()), last.id, std::max(last.round, header.rounds) + 1,
              true};
    for (const auto& name : last.nodes) {
      if (places.contains(name) && !given_up.contains(places.at(name))) turn.nodes.push_back(places.at(name));
    }
    if (turn.nodes.size() == last.nodes.size()) turns.push_back(std::move(turn));
  }
  return run_turns(running_, std::move(turns), given_up);
}

}  // namespace launchmatrix
