#include <fmt/format.h>

#include "harness/execution/attempt.hpp"
#include "launchers/shim/protocol.hpp"

namespace launchmatrix {
namespace {

/// Runs the shim in `mode` on the `hosts` of `step`.
void run_on_hosts(const LaunchContext& context, const Step& step, const std::set<std::string>& hosts,
                  const std::string& mode, const RankOptions& options) {
  const Allocation& allocation = context.site.allocation();
  auto nodes = step.nodes;
  // Use only `hosts` where the launcher allows it, since another node may be dead and would fail the whole step.
  if (!allocation.step_launcher.empty())
    std::erase_if(nodes, [&](std::size_t i) { return !hosts.contains(step.stack->nodes[i].host); });
  if (hosts.empty() || nodes.empty()) return;
  const Step helper = helper_step(allocation, *step.stack, step.launch.launcher, nodes, false);
  LaunchLog log("");
  SupervisedProcess visit(context.site.shim(),
                          Spawn{helper_argv(context.site, helper, mode, options), helper.environment()});
  LaunchContext with_timeout = context;
  with_timeout.timeout_s = dying_s + 10;
  watch_command(with_timeout, visit, log);
}

}  // namespace

std::set<std::string> hosts_marked(const fs::path& records, std::string_view extension) {
  std::set<std::string> hosts;
  for (const auto& entry : fs::directory_iterator(records)) {
    if (entry.path().extension() == extension) hosts.insert(entry.path().stem());
  }
  return hosts;
}

Findings remote_survivors(const LaunchContext& context, const Step& step, const fs::path& records,
                          const Outcome& outcome) {
  if (context.site.allocation().kind == Allocation::Kind::this_machine || step.launch.as_typed) return {};
  std::set<std::string> hosts;
  for (const auto& rank : outcome.ranks) {
    if (!rank.closed) hosts.insert(rank.host);
  }
  run_on_hosts(context, step, hosts, "survivors", {.attempt = records});
  Findings findings;
  for (const auto& host : hosts_marked(records, survivor_extension)) {
    findings.push_back(make_finding("unkillable-rank", fmt::format("{} still has the process {}.", host,
                                                                   read_file(records / (host + survivor_extension)))));
  }
  return findings;
}

void remove_lost_mps_folders(const LaunchContext& context, const Step& step, const fs::path& records,
                             const fs::path& mps_folder) {
  run_on_hosts(context, step, hosts_marked(records, mps_mark_extension), "remove-mps", {.mps_folder = mps_folder});
}

}  // namespace launchmatrix
