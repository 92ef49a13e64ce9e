#include "harness/run/site_survey.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/check/launch_line/launch_traps.hpp"
#include "harness/execution/node_survey.hpp"
#include "harness/judge/blame.hpp"
#include "launchers/batch/batch_system.hpp"
#include "results/causes/causes.hpp"
#include "support/host_list.hpp"

namespace launchmatrix {
namespace {

/// One finding for each cause, however many nodes it kept from answering.
Findings survey_findings(const Stack& stack) {
  std::map<std::string, Strings> by_cause;
  for (const auto& [node, trouble] : stack.trouble) by_cause[trouble.front().cause].push_back(node);
  Findings findings;
  for (const auto& [cause, nodes] : by_cause) {
    auto& finding = findings.emplace_back(stack.trouble.at(nodes.front()).front());
    finding.evidence = fmt::format("{} did not answer the survey. {}", format_host_list(nodes), finding.evidence);
  }
  return findings;
}

}  // namespace

void survey_stacks(const LaunchContext& context, Site& site, const LoadedMatrix& loaded) {
  for (auto& [name, stack] : site.stacks()) {
    const auto usable = std::ranges::find_if(stack.launchers, [](const auto& entry) {
      return entry.second.unusable.empty() && entry.second.broken.empty();
    });
    if (usable != stack.launchers.end()) survey_nodes(context, stack, usable->first, loaded.uses_gpus());
  }
}

Findings site_findings(const Site& site, const LoadedMatrix& loaded) {
  Findings findings;
  for (const auto& [name, stack] : site.stacks()) {
    append(findings, survey_findings(stack));
    append(findings, misspelt_variables(stack.environment));
    for (const auto& node : stack.nodes) {
      if (loaded.uses_gpus() && !node.host.empty())
        append(findings, judge_node(node, stack.nodes, site.allocation().manages_gpus));
    }
  }
  for (const auto& [name, variables] : loaded.matrix.envs) append(findings, misspelt_variables(variables));
  return findings;
}

void note_unfit_nodes(Sweep& sweep, const Site& site, bool gpus) {
  if (!sweep.covers_nodes() && sweep.listed.empty()) return;
  std::set<std::string> lacking(sweep.listed.begin(), sweep.listed.end());
  for (const auto& [name, stack] : site.stacks()) {
    std::map<std::string, std::string> causes;
    for (const auto& node : stack.nodes) {
      lacking.erase(node.name);
      const auto findings = stack.trouble.contains(node.name) ? stack.trouble.at(node.name)
                            : gpus && !node.host.empty() ? judge_node(node, stack.nodes, site.allocation().manages_gpus)
                                                         : Findings();
      if (has_error(findings)) causes[node.name] = findings.front().cause;
    }
    // Nodes that are not marked here still fail their cells, which the sweep then puts down to the set-up.
    const bool all_alike =
        causes.size() == stack.nodes.size() && causes.size() > 1 &&
        std::ranges::all_of(causes, [&](const auto& entry) { return entry.second == causes.begin()->second; });
    for (const auto& [node, cause] : causes) {
      if (is_schedulers_doing(cause) || (all_alike && !is_measured_on_node(cause))) continue;
      sweep.broken.emplace(
          node, fmt::format("{} the survey ({})", stack.trouble.contains(node) ? "did not answer" : "failed", cause));
    }
  }
  if (!lacking.empty())
    sweep.absent = batch_system_of(site.allocation()).unavailable_nodes({lacking.begin(), lacking.end()});
}

}  // namespace launchmatrix
