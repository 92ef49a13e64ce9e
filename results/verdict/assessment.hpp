#pragma once

#include <set>
#include <string>
#include <vector>

#include "results/record/finding.hpp"
#include "results/verdict/claim.hpp"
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

enum class NodeStatus { fail, pass, untested };
ENUM_NAMES(NodeStatus, "fail", "pass", "untested")

struct NodeVerdict {
  std::string node;
  NodeStatus status = NodeStatus::untested;
  std::string reason;  ///< empty for a pass
};

/// What is made of a run as a whole: against its limits, earlier nights, or the other nodes.
struct Assessment {
  std::vector<CellFinding> findings;
  Findings run_findings;  ///< about no cell in particular; an error fails the run
  Claims claims;
  Strings remarks;  ///< sentences for the verdict line
  std::vector<Section> sections;
  std::vector<NodeVerdict> node_verdicts;  ///< one for each node of a sweep or a node list
  /// The ids of the cells whose speed a limit, a baseline or the other nodes have judged.
  std::set<std::string> speed_judged;
  std::set<std::string> skipped_under_limit;  ///< the ids of the cells that a limit selects, and that were skipped
  /// The ids of the cells that looked slow too few times to judge, and should be launched again.
  std::set<std::string> to_measure_again;
};

}  // namespace launchmatrix
