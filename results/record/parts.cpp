#include <fmt/format.h>

#include "results/record/cell.hpp"

namespace launchmatrix {

std::vector<const Rank*> ranks_of_part(const CellRecord& launch, const Part& part) {
  std::vector<const Rank*> found;
  for (const int number : part.ranks) {
    const auto is_it = [&](const Rank& rank) { return rank.rank == number && rank.job == part.job; };
    // Ranks are stored in order, so the search is needed only with several jobs or a missing record.
    const bool is_at_index = number >= 0 && number < std::ssize(launch.ranks) && is_it(launch.ranks[number]);
    const auto rank = is_at_index ? launch.ranks.begin() + number : std::ranges::find_if(launch.ranks, is_it);
    if (rank != launch.ranks.end()) found.push_back(&*rank);
  }
  return found;
}

std::string name_of_part(const CellRecord& launch, const Part& part) {
  const auto ranks = ranks_of_part(launch, part);
  if (ranks.empty()) return part.label.empty() ? join(launch.nodes, ", ") : part.label;
  if (ranks.size() > 2) return ranks.front()->host;
  if (!part.label.empty())
    return fmt::format("\"{}\" of rank {} on {}", part.label, ranks.front()->rank, ranks.front()->host);
  Strings names;
  for (const Rank* rank : ranks) {
    names.push_back(fmt::format("rank {}{}{} on {}", rank->rank,
                                part.job == 0 ? "" : fmt::format(" of job {}", part.job),
                                rank->gpu.empty() ? "" : " (" + short_uuid(rank->gpu) + ")", rank->host));
  }
  return (names.size() == 2 ? "the pair " : "") + join(names, " and ");
}

}  // namespace launchmatrix
