#include "harness/sweep/run_sweep.hpp"

#include <set>
#include <unordered_map>

#include "harness/execution/turns.hpp"
#include "launchers/host_list.hpp"
#include "results/sweep/next_round.hpp"
#include "support/error.hpp"

namespace launchmatrix {

Sweep sweep_of(const SweepOptions& options) {
  return {.each_node = options.each_node,
          .pairs = options.pairs,
          .listed = hosts_in_option(options.nodelist),
          .duration_s = options.duration.empty() ? 0 : parse_duration(options.duration)};
}

Sweep resumed_sweep(const Sweep& stored, const Sweep& asked) {
  if ((asked.each_node && !stored.each_node) || (asked.pairs && !stored.pairs) ||
      (asked.duration_s != 0 && asked.duration_s != stored.duration_s)) {
    throw InputError(
        "cannot resume with another --each-node, --pairs or --duration. Leave them out, or start a new run.");
  }
  Sweep sweep = stored;
  std::set<std::string> known(stored.listed.begin(), stored.listed.end());
  std::ranges::copy_if(asked.listed, std::back_inserter(sweep.listed),
                       [&](const std::string& name) { return known.insert(name).second; });
  sweep.finished = false;
  return sweep;
}

void choose_swept_cells(Sweep& sweep, const std::vector<Cell>& cells) {
  const auto cells_with = [&](bool asked, const char* option, const char* nodes) {
    Strings ids;
    for (const auto& cell : cells) {
      if (asked && cell["nodes"] == nodes) ids.push_back(cell.id);
    }
    if (asked && ids.empty()) throw InputError("{} runs the cells with `nodes: {}`, and there is none.", option, nodes);
    return ids;
  };
  sweep.node_cells = cells_with(sweep.each_node, "--each-node", "1");
  sweep.pair_cells = cells_with(sweep.pairs, "--pairs", "2");
}

void require_sweep_fits(const Sweep& sweep, const Site& site, const std::vector<Cell>& cells) {
  if (site.allocation().nodes.size() == 1) return;
  for (const auto& cell : cells) {
    const auto& launcher = site.stacks().find(cell["stack"])->second.launchers.at(std::string(cell["launcher"]));
    if (sweep.sweeps(cell.id) && !launcher.picks_hosts()) {
      throw InputError("a sweep must choose its nodes, and the template of the launcher {} has no `hosts`.",
                       cell["launcher"]);
    }
  }
}

std::string sweep_nodes(const Running& running) {
  if (!running.run.header.sweep.covers_nodes()) return "";
  const auto places = places_by_name(running.venue.site.allocation());
  std::unordered_map<std::string_view, std::size_t> cells;
  for (const auto& cell : running.cells) cells.emplace(cell.id, cells.size());
  Strings present;
  for (const auto& [name, place] : places) present.push_back(name);

  SweepPlanner planner(present);
  for (auto trials = planner.next_round(running.run); !trials.empty(); trials = planner.next_round(running.run)) {
    running.folder.write_header(running.run.header);
    std::list<Turn> turns;
    for (const auto& trial : trials) {
      auto& turn = turns.emplace_back(Turn{.cell = cells.at(trial.cell),
                                           .id = swept_id(trial.cell, trial.nodes),
                                           .round = trial.round,
                                           .retry = trial.retry});
      for (const auto& name : trial.nodes) turn.nodes.push_back(places.at(name));
    }
    turns.sort([](const Turn& first, const Turn& second) { return first.cell < second.cell; });
    if (auto stopped = run_turns(running, std::move(turns)); !stopped.empty()) return stopped;
  }
  return "";
}

std::string run_rounds(const Running& running) {
  RunHeader& header = running.run.header;
  Sweep& sweep = header.sweep;
  const auto& launches = running.run.launches;
  for (bool is_first = true;; is_first = false) {
    const auto start = Clock::now();
    const auto before = static_cast<std::ptrdiff_t>(launches.size());
    auto stopped = sweep_nodes(running);
    if (stopped.empty()) stopped = run_cells(running);
    const bool launched = std::any_of(launches.begin() + before, launches.end(),
                                      [](const CellRecord& launch) { return !launch.logs.empty(); });
    if (sweep.duration_s > 0 && launched) sweep.burned_s += seconds_since(start);
    if (!stopped.empty()) return stopped;
    // A resumed run may have had nothing left of its last round.
    if (sweep.burned_s >= sweep.duration_s || (!launched && !is_first)) break;
    ++header.rounds;
    running.folder.write_header(header);
  }
  sweep.finished = true;
  return "";
}

}  // namespace launchmatrix
