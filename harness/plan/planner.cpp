#include "harness/plan/planner.hpp"

#include <fmt/format.h>

#include <climits>
#include <ranges>

namespace launchmatrix {
namespace {

/// Zero for "all" and "auto".
int count_in(const Cell& cell, AxisId axis) { return parse_int(cell[axis]).value_or(0); }

std::optional<std::string> needs_a_gpu(const Cell& job) {
  for (const auto& [axis, value] : std::views::zip(all_axes(), job.values)) {
    if (!job.uses_gpus() && axis.gpu_only && value != axis.default_value)
      return fmt::format("{}: {} means nothing in host memory", axis.name, value);
  }
  return std::nullopt;
}

std::vector<Cell> jobs_of(const Matrix& matrix, const Cell& cell) {
  auto jobs = list_of<std::vector<Cell>>(matrix.jobs.at(cell[AxisId::jobs]),
                                         [&](const auto& overrides) { return cell.with(overrides); });
  if (jobs.empty()) jobs.push_back(Cell{cell.values});
  return jobs;
}

}  // namespace

NodeDemand demand_of(const Matrix& matrix, const Cell& cell) {
  NodeDemand demand;
  for (const auto& job : jobs_of(matrix, cell)) {
    const long tasks = count_in(job, AxisId::tasks_per_node);
    demand.cpus += tasks * std::max(count_in(job, AxisId::cpus_per_task), 1);
    demand.gpus += tasks * count_in(job, AxisId::gpus_per_task);
    demand.own_cpus =
        demand.own_cpus || job[AxisId::cpus_per_task] != "auto" || job[AxisId::cpu_bind] == to_string(CpuBind::cores);
  }
  return demand;
}

std::size_t Planner::node_count(const Cell& cell) const {
  return cell[AxisId::nodes] == "all" ? site_.allocation().nodes.size()
                                      : static_cast<std::size_t>(count_in(cell, AxisId::nodes));
}

std::optional<std::string> Planner::too_small(const Cell& cell, const Node& node) const {
  const bool is_granted = site_.allocation().grants_cpus;
  const auto* owner = is_granted ? "the job holds" : "there are";
  const auto [cpus, gpus, own_cpus] = demand_of(matrix_, cell);
  const bool binds_whole_cores =
      launcher_of(cell).type->counts_threads == nullptr && cell[AxisId::cpu_bind] == to_string(CpuBind::cores);
  const int have = binds_whole_cores ? node.cores : node.cpus;
  if ((own_cpus || is_granted) && cpus > have)
    return fmt::format("it needs {} on a node, and {} {}", count_of(cpus, "CPU"), owner, have);
  // A node without a usable GPU is a failure, not a small node.
  if (node.gpu_count > 0 && gpus > node.gpu_count) {
    return fmt::format("it needs {} on a node, and {} {}", count_of(gpus, "GPU"), owner, node.gpu_count);
  }
  return std::nullopt;
}

NodeIndices Planner::choose_nodes(const Cell& cell, const std::function<bool(std::size_t)>& available) const {
  const Stack& stack = stack_of(cell);
  const bool picks_hosts = launcher_of(cell).picks_hosts();
  const auto wanted = picks_hosts ? node_count(cell) : stack.nodes.size();
  NodeIndices nodes;
  for (std::size_t i = 0; i < stack.nodes.size() && nodes.size() < wanted; ++i) {
    if (available(i) && !too_small(cell, stack.nodes[i])) nodes.push_back(i);
  }
  if (!picks_hosts && nodes.size() < wanted) nodes.clear();
  return nodes;
}

Launch Planner::launch_of(const Cell& job, const NodeIndices& nodes, int tasks_on_node, bool beside_jobs) const {
  const Stack& stack = stack_of(job);
  const Launcher& launcher = launcher_of(job);
  Launch launch{
      .nodes = static_cast<int>(node_count(job)),
      .variables = matrix_.envs.at(job[AxisId::env]),
      .sharing = beside_jobs ? Launch::Sharing::beside_jobs : Launch::Sharing::alone,
  };
  for (const auto& [axis, value] : std::views::zip(all_axes(), job.values)) {
    if (axis.apply != nullptr) axis.apply(launch, std::string(value));
  }
  launch.launcher_binds_gpus =
      launcher.type->starts_steps || (launch.gpus_per_task != 0 && !launcher.words.gpus_per_task.empty());
  launch.resource_wait_s = std::clamp(static_cast<int>(matrix_.timeout_s / 2), 1, launch.resource_wait_s);
  launch.tasks = static_cast<int>(std::min<long>(long{launch.nodes} * launch.tasks_per_node, INT_MAX));
  if (launch.uses_gpus()) launch.gpus_per_node = even_gpu_count(stack, nodes);
  if (launcher.picks_hosts()) {
    for (const auto index : nodes) launch.hosts.push_back(stack.nodes[index].name);
  }

  const Node& smallest =
      stack.nodes[std::ranges::min(nodes, {}, [&](std::size_t index) { return stack.nodes[index].cores; })];
  launch.oversubscribed = tasks_on_node > smallest.cores;
  const int threads = launch.cpus_per_task != 0 ? launch.cpus_per_task : std::max(smallest.cores / tasks_on_node, 1);
  if (launch.cpus_per_task == 0) {
    const auto& extra = matrix_.launcher_args.at(job[AxisId::launcher_args]);
    const bool whole_cores =
        launcher.type->counts_threads != nullptr && !launch.oversubscribed &&
        launcher.type->counts_threads(extra.contains(launch.launcher) ? extra.at(launch.launcher) : Strings());
    // Nodes may differ in their threads per core, and every node must hold the step.
    const auto cpus_on = [&](std::size_t index) {
      const Node& node = stack.nodes[index];
      return std::max(node.cores / tasks_on_node, 1) * std::max(node.cpus / node.cores, 1);
    };
    launch.cpus_per_task = whole_cores ? std::ranges::min(nodes | std::views::transform(cpus_on)) : threads;
  }
  launch.needs_vni =
      launch.nodes == 1 && launch.nccl_transport == NcclTransport::network &&
      std::ranges::any_of(smallest.rdma_ports, [](const RdmaPort& port) { return port.name.starts_with("cxi"); });
  for (const auto& entry : matrix_.expect) {
    if (job.matches(entry.cells)) append(launch.expected_causes, entry.causes);
  }

  launch.variables.emplace("OMP_NUM_THREADS", std::to_string(threads));
  if (!launcher.words.site_mps_variable.empty() && launch.uses_gpus())
    launch.variables.emplace(launcher.words.site_mps_variable, launch.mps == Mps::site ? "1" : "0");
  return launch;
}

PlannedCell Planner::plan(const Cell& cell, const NodeIndices& nodes) const {
  const Stack& stack = stack_of(cell);
  const Launcher& launcher = launcher_of(cell);
  const auto jobs = jobs_of(matrix_, cell);
  int tasks_on_node = 0;
  for (const auto& job : jobs) tasks_on_node += count_in(job, AxisId::tasks_per_node);

  PlannedCell planned{.skip = launcher.unusable};
  for (const auto& job : jobs) {
    if (const auto reason = needs_a_gpu(job)) return {.skip = *reason};
    auto launch = launch_of(job, nodes, tasks_on_node, jobs.size() > 1);
    if ((has_private_mps(launch) || (jobs.size() > 1 && launch.uses_gpus())) &&
        std::ranges::any_of(launch.hosts,
                            [&](const auto& host) { return stack.short_when_overlapping.contains(host); }))
      return {
          .skip =
              "this Slurm gives steps that run side by side only the GPUs beside the job's cores; ask for whole nodes"};
    auto command = launcher_command(launch, launcher, site_.allocation());
    if (!command) return {.skip = command.error()};
    Step step{std::move(launch), std::move(*command), &stack, nodes, matrix_.wrappers.at(job[AxisId::wrapper])};

    if (const auto& by_launcher = matrix_.launcher_args.at(job[AxisId::launcher_args]); !by_launcher.empty()) {
      const auto words = by_launcher.find(step.launch.launcher);
      if (words == by_launcher.end()) {
        return {.skip = fmt::format("launcher_args: {} has nothing for {}", job[AxisId::launcher_args],
                                    step.launch.launcher)};
      }
      append(step.command.line, words->second);
    }
    planned.steps.push_back(std::move(step));
  }
  return planned;
}

PlannedCell Planner::plan_if_it_fits(const Cell& cell, const NodeIndices& nodes) const {
  for (const auto index : nodes) {
    if (const auto reason = too_small(cell, stack_of(cell).nodes[index])) return {.skip = *reason, .too_large = true};
  }
  return plan(cell, nodes);
}

PlannedCell Planner::plan(const Cell& cell) const {
  const auto& all = stack_of(cell).nodes;
  const auto nodes = choose_nodes(cell, [](std::size_t) { return true; });
  if (nodes.size() >= node_count(cell)) return plan(cell, nodes);

  // The cell does not fit. Plan it on the first node anyway, so that `plan` can show its command.
  auto planned = plan(cell, {0});
  const auto small = std::ranges::find_if(all, [&](const Node& node) { return too_small(cell, node).has_value(); });
  if (planned.skip.empty()) {
    planned.too_large = true;
    planned.skip = all.size() >= node_count(cell) ? too_small(cell, *small).value()
                                                  : fmt::format("it needs {}, and this run has {}",
                                                                count_of(node_count(cell), "node"), all.size());
  }
  return planned;
}

std::optional<std::string> Planner::suite_skip(const Launch& launch, const std::string& suite) {
  if (launch.uses_gpus() || runs_on_host(suite)) return std::nullopt;
  return suite + " needs a GPU, and the cell uses host memory";
}

}  // namespace launchmatrix
