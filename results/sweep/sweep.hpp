#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/assessment.hpp"

namespace launchmatrix {

struct Run;
struct CellRecord;

/// How a run was asked to cover its nodes and its time.
struct Sweep {
  bool each_node = false;
  bool pairs = false;
  Strings listed;         ///< the nodes that must each end with a verdict, whether or not the job got them
  double duration_s = 0;  ///< of a burn-in
};

void to_json(nlohmann::json& json, const Sweep& from);
void from_json(const nlohmann::json& json, Sweep& to);

struct NodeVerdict {
  std::string node;
  std::string status;  ///< "pass", "fail" or "untested"
  std::string reason;  ///< empty for a pass
};

void to_json(nlohmann::json& json, const NodeVerdict& from);
void from_json(const nlohmann::json& json, NodeVerdict& to);

/// One for each node of a sweep or a node list; empty for any other run. `cells` are those of `judge_run`.
std::vector<NodeVerdict> node_verdicts(const Run& run, const std::vector<CellRecord>& cells);

/// Adds the bad and untested nodes and links, and a burn-in's failure rates.
void assess_sweep(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment);

}  // namespace launchmatrix
