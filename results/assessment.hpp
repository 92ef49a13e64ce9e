#pragma once

#include <string>
#include <vector>

#include "results/finding.hpp"
#include "support/text.hpp"

namespace launchmatrix {

/// A part of a report, which each format lays out in its own way. All of it is plain text.
struct Section {
  std::string title;
  Strings paragraphs;
  std::vector<Strings> table;  ///< its first row is the heading
};

/// A finding about one suite of one cell that its own launches could not show. An error fails that suite.
struct CellFinding {
  std::string cell;
  std::string suite;
  Finding finding;
};

/// What is made of a run as a whole: against its limits, earlier nights, or the other nodes.
struct Assessment {
  std::vector<CellFinding> findings;
  Findings run_findings;  ///< about no cell in particular; an error fails the run
  Strings gaps;           ///< sentences on what is not proven; any keeps the run from passing
  Strings remarks;        ///< sentences for the verdict line
  std::vector<Section> sections;
  bool judged_speed = false;
};

}  // namespace launchmatrix
