#include "results/compare/passing_cells.hpp"

#include <tuple>

namespace launchmatrix {

PassingCells::PassingCells(const std::vector<CellRecord>& cells) {
  for (const auto& cell : cells) {
    for (const auto& [axis, value] : cell.axes) {
      auto& values = numbers_[axis];
      values.try_emplace(value, static_cast<int>(values.size()) + 1);
    }
  }
  for (const auto& cell : cells) {
    const auto codes = codes_of(cell.axes);
    for (const auto& result : cell.results) {
      if (result.status == Status::pass)
        by_suite_[result.suite].push_back({&cell, codes, result.has_label(Label::no_peer), !passed_everything(cell)});
    }
  }
}

PassingCells::Codes PassingCells::codes_of(const Axes& axes) const {
  Codes codes;
  for (const auto& [axis, values] : numbers_) {
    const auto own = axes.find(axis);
    codes.push_back(own != axes.end() && values.contains(own->second) ? values.at(own->second) : 0);
  }
  return codes;
}

const CellRecord* PassingCells::nearest(const CellRecord& failed, const std::string& suite) const {
  if (!by_suite_.contains(suite)) return nullptr;
  const auto own = codes_of(failed.axes);
  const auto column = [&](const char* axis) {
    return static_cast<std::size_t>(std::distance(numbers_.begin(), numbers_.find(axis)));
  };
  const auto memory = column("memory");
  const auto nodes = column("nodes");
  const auto tasks = column("tasks_per_node");

  const CellRecord* best = nullptr;
  std::tuple<bool, bool, int, bool> least;
  for (const Candidate& other : by_suite_.at(suite)) {
    const auto differs = [&](std::size_t axis) { return axis < own.size() && own[axis] != other.codes[axis]; };
    int changes = 0;
    for (std::size_t axis = 0; axis < own.size(); ++axis) changes += differs(axis) ? 1 : 0;
    const std::tuple distance(other.had_no_peer, differs(nodes) || differs(tasks), changes, other.failed_another);
    if (differs(memory) || (best != nullptr && distance >= least)) continue;
    best = other.cell;
    least = distance;
  }
  return best;
}

}  // namespace launchmatrix
