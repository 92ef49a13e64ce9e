#pragma once

#include "results/record/cell.hpp"

namespace launchmatrix {

/// An index of the cells that passed each suite, fast enough for thousands of failures to search it.
class PassingCells {
 public:
  /// It points into `cells`.
  explicit PassingCells(const std::vector<CellRecord>& cells);

  /// The cell that passed `suite` with the fewest changes from `failed`, or null. Host memory never stands in for a
  /// GPU, and a cell with as many ranks comes before one with fewer.
  const CellRecord* nearest(const CellRecord& failed, const std::string& suite) const;

 private:
  /// For each axis, the number of its value; zero for one that no cell has.
  using Codes = std::vector<int>;

  struct Candidate {
    const CellRecord* cell;
    Codes codes;
    bool had_no_peer;
    bool failed_another;
  };

  Codes codes_of(const Axes& axes) const;

  std::map<std::string, std::map<std::string, int>> numbers_;  ///< by axis and value
  std::map<std::string, std::vector<Candidate>> by_suite_;
};

}  // namespace launchmatrix
