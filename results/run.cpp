#include "results/run.hpp"

#include <array>
#include <set>
#include <unordered_map>

#include "results/workload.hpp"

namespace launchmatrix {

std::vector<Rounds> rounds_by_cell(const Run& run) {
  std::unordered_map<std::string_view, Rounds> rounds;
  for (const auto& launch : run.launches) rounds[launch.id].push_back(&launch);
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
  std::vector<CellRecord> cells;
  for (const auto& rounds : rounds_by_cell(run)) cells.push_back(merge_rounds(rounds));
  return cells;
}

std::string_view to_string(Verdict verdict) {
  return std::array{"pass", "fail", "incomplete"}.at(static_cast<std::size_t>(verdict));
}

Tally tally_of(const Run& run, const std::vector<CellRecord>& cells) {
  Tally tally;
  for (const auto& cell : cells) {
    for (const auto& result : cell.results) {
      if (result.status == Status::pass) {
        ++tally.passed;
        tally.skipped += std::ranges::count(result.points, does_not_fit, &Point::skipped) > 0 ? 1 : 0;
      } else if (result.status == Status::skip) {
        ++tally.skipped;
      } else {
        ++(result.expected ? tally.expected : tally.failed);
      }
    }
  }
  std::set<std::pair<std::string_view, int>> finished;
  for (const auto& launch : run.launches) finished.emplace(launch.id, launch.round);
  for (const auto& id : run.header.planned) {
    for (int round = 1; round <= run.header.rounds; ++round) tally.unfinished += finished.contains({id, round}) ? 0 : 1;
  }

  if (tally.failed > 0 || has_error(run.header.findings) || (run.header.no_skips && tally.skipped > 0)) {
    tally.verdict = Verdict::fail;
  } else if (tally.unfinished == 0 && tally.passed + tally.expected > 0) {
    tally.verdict = Verdict::pass;
  }
  return tally;
}

int exit_code_of(Verdict verdict) { return std::array{0, 1, 3}.at(static_cast<std::size_t>(verdict)); }

}  // namespace launchmatrix
