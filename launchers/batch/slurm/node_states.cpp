
#include <fmt/format.h>

#include "launchers/batch/slurm/slurm.hpp"

namespace launchmatrix {
namespace {

/// sinfo adds a sign to a state: "*" for a node that does not answer, and "$" for one under maintenance.
bool takes_jobs(const std::string& state, bool with_reservation, bool idle_only) {
  const auto word = state.substr(0, state.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
  if (has(state, '*') || (has(state, '$') && !with_reservation)) return false;
  return has(Strings{"idle", "powered_down", "powering_up"}, word) ||
         (!idle_only && has(Strings{"mixed", "allocated", "completing", "planned", "blocked"}, word)) ||
         (with_reservation && has(Strings{"reserved", "maint"}, word));
}

}  // namespace

std::optional<std::string> read_node_states(const Strings& options) {
  Strings argv{"sinfo", "--noheader", "--all", "--Node", "--format=%N %P %T %E"};
  append(argv, options);
  auto answer = ask_slurm(argv);
  return answer.status == 0 ? std::optional(std::move(answer.out)) : std::nullopt;
}

Strings nodes_in_partition(std::string_view table, const std::optional<std::string>& partitions) {
  Strings nodes;
  for (const auto& line : split(table, '\n')) {
    const auto words = split_words(line);
    if (words.size() < 3) continue;
    if (partitions ? has(split(*partitions, ','), replace_all(words[1], "*", "")) : words[1].ends_with('*'))
      nodes.push_back(words[0]);
  }
  return nodes;
}

UnavailableNodes unavailable_in(std::string_view table, const Strings& listed, bool with_reservation, bool idle_only) {
  std::map<std::string, std::string> reasons;
  for (const auto& name : listed) reasons[name] = "is not a node that Slurm knows";
  for (const auto& line : split(table, '\n')) {
    const auto words = split_words(line);
    if (words.size() < 3 || !reasons.contains(words[0])) continue;
    const auto note = join({words.begin() + 3, words.end()}, " ");
    if (takes_jobs(words[2], with_reservation, idle_only)) {
      reasons.erase(words[0]);
    } else {
      reasons[words[0]] =
          fmt::format("is {}{}{}", replace_all(words[2], "*", ""), has(words[2], '*') ? " and does not answer" : "",
                      note.empty() || note == "none" ? "" : " (" + note + ")");
    }
  }
  return reasons;
}

UnavailableNodes Slurm::unavailable_nodes(const Strings& names) const {
  const auto table = read_node_states();
  return table ? unavailable_in(*table, names, false) : UnavailableNodes();
}

}  // namespace launchmatrix
