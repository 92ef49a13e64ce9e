#pragma once

#include "harness/judge/outcome.hpp"
#include "results/record/launch.hpp"

namespace launchmatrix {

/// Why a launch failed in `suite`, or outside the suites if `suite` is empty. The result has at least one error, and
/// omits consequences, such as the ranks that the launcher then killed.
Findings blame(const Launch& launch, const Outcome& outcome, const std::string& suite);

/// The causes of the faults that ranks reported in `suite`; empty if there were none.
Findings explain_faults(const Launch& launch, const RankRecords& ranks, const std::string& suite);

/// The cause of the error `text`. If the error is that there is no GPU, a user's `own_mask` is blamed.
Finding explain_text(const std::string& text, const std::string& evidence, const std::optional<std::string>& own_mask);

/// What is wrong with the GPUs of a surveyed `node`, given all the nodes of its run.
Findings judge_node(const Node& node, const Nodes& all, bool slurm_manages_gpus);

}  // namespace launchmatrix
