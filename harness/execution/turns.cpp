#include "harness/execution/turns.hpp"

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

std::string run_cells(const Running& running) {
  const RunHeader& header = running.run.header;
  const auto finished = finished_rounds(running.run);
  std::list<Turn> turns;
  // Round by round, so that the launches of cells that will be compared alternate.
  for (int round = 1; round <= header.rounds; ++round) {
    for (std::size_t i = 0; i < running.cells.size(); ++i) {
      const auto& id = running.cells[i].id;
      if (!finished.contains({id, round}) && !header.sweep.sweeps(id)) turns.push_back({i, id, round});
    }
  }
  return turns.empty() ? "" : run_turns(running, std::move(turns), given_up_nodes(running));
}

std::string run_again(const Running& running, const Strings& ids) {
  const RunHeader& header = running.run.header;
  const auto places = places_by_name(running.venue.site.allocation());
  const auto given_up = given_up_nodes(running);
  const std::set<std::string_view> wanted(ids.begin(), ids.end());
  std::list<Turn> turns;
  for (const auto& rounds : rounds_by_cell(running.run)) {
    const CellRecord& last = *rounds.back();
    if (!wanted.contains(last.id)) continue;
    const auto swept = header.sweep.cell_of(last.id);
    const auto cell = std::ranges::find(running.cells, swept.empty() ? last.id : swept, &Cell::id);
    Turn turn{static_cast<std::size_t>(cell - running.cells.begin()), last.id, std::max(last.round, header.rounds) + 1,
              true};
    for (const auto& name : last.nodes) {
      if (places.contains(name) && !given_up.contains(places.at(name))) turn.nodes.push_back(places.at(name));
    }
    if (turn.nodes.size() == last.nodes.size()) turns.push_back(std::move(turn));
  }
  return run_turns(running, std::move(turns), given_up);
}

}  // namespace launchmatrix
