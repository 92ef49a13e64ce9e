#include "results/record/run.hpp"

namespace launchmatrix {

std::unordered_map<std::string_view, Rounds> launches_by_id(const Run& run) {
  std::unordered_map<std::string_view, Rounds> rounds;
  for (const auto& launch : run.launches) rounds[launch.id].push_back(&launch);
  return rounds;
}

std::vector<Rounds> rounds_by_cell(const Run& run) {
  auto rounds = launches_by_id(run);
  std::vector<Rounds> cells;
  for (const auto& id : run.header.planned) {
    if (const auto found = rounds.find(id); found != rounds.end()) cells.push_back(std::move(found->second));
  }
  return cells;
}

double wall_seconds(const Run& run) {
  double sum = 0;
  for (const auto& launch : run.launches) sum += launch.wall_s;
  return run.header.wall_s > 0 ? run.header.wall_s : sum;
}

std::vector<CellRecord> cells_of(const Run& run) {
  return list_of<std::vector<CellRecord>>(rounds_by_cell(run), merge_rounds);
}

FinishedRounds finished_rounds(const Run& run) {
  FinishedRounds finished;
  for (const auto& launch : run.launches) {
    if (!launch.retry) finished.emplace(launch.id, launch.round);
  }
  return finished;
}

int unfinished_launches(const Run& run) {
  const auto finished = finished_rounds(run);
  const auto begun = launches_by_id(run);
  int unfinished = 0;
  for (const auto& id : run.header.planned) {
    if (!run.header.sweep.cell_of(id).empty()) {
      unfinished += begun.contains(id) ? 0 : 1;
      continue;
    }
    for (int round = 1; round <= run.header.rounds; ++round) unfinished += finished.contains({id, round}) ? 0 : 1;
  }
  return unfinished;
}

}  // namespace launchmatrix
