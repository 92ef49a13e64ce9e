#include "harness/planner.hpp"

#include <fmt/format.h>

#include <climits>

#include "support/error.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {
namespace {

/// Zero for "all" and "auto".
int count_in(const Cell& cell, std::string_view axis) { return parse_int(cell[axis]).value_or(0); }

std::string needs_a_gpu(const Cell& job) {
  if (job["memory"] != "host") return "";
  for (const char* axis : {"gpus_per_task", "gpu_bind", "mask", "mps", "nccl_transport"}) {
    if (job[axis] != all_axes()[axis_index(axis)].usual)
      return fmt::format("{}: {} means nothing in host memory", axis, job[axis]);
  }
  return "";
}

std::vector<Cell> jobs_of(const Matrix& matrix, const Cell& cell) {
  std::vector<Cell> jobs;
  for (const auto& overrides : matrix.jobs.at(std::string(cell["jobs"]))) jobs.push_back(cell.with(overrides));
  if (jobs.empty()) jobs.push_back(Cell{cell.values});
  return jobs;
}

/// A set-up line that fails may print what an earlier one has set.
Stack& set_up_stack(Site& site, const Matrix& matrix, const std::string& name, bool gpus) {
  try {
    return site.prepare_stack(name, matrix.stacks.at(name), gpus);
  } catch (const InputError& error) {
    Secrets secrets(current_environment());
    secrets.add_stated(join(matrix.stacks.at(name).setup, "\n"));
    throw InputError("{}", secrets.hide(error.what()));
  }
}

}  // namespace

NodeDemand demand_of(const Matrix& matrix, const Cell& cell) {
  NodeDemand demand;
  for (const auto& job : jobs_of(matrix, cell)) {
    const long tasks = count_in(job, "tasks_per_node");
    demand.cpus += tasks * std::max(count_in(job, "cpus_per_task"), 1);
    demand.gpus += tasks * count_in(job, "gpus_per_task");
    demand.own_cpus = demand.own_cpus || job["cpus_per_task"] != "auto" || job["cpu_bind"] == "cores";
  }
  return demand;
}

Planner::Planner(const Matrix& matrix, Site& site, const std::vector<Cell>& cells) : matrix_(matrix), site_(site) {
  const bool gpus = any_uses_gpus(cells);
  for (const auto& cell : cells) {
    Stack& stack = set_up_stack(site, matrix, std::string(cell["stack"]), gpus);
    site.prepare_launcher(stack, std::string(cell["launcher"]), matrix);
    if (site.allocation().is_slurm()) site.prepare_launcher(stack, "srun", matrix);
  }
}

std::size_t Planner::node_count(const Cell& cell) const {
  return cell["nodes"] == "all" ? site_.allocation().nodes.size() : static_cast<std::size_t>(count_in(cell, "nodes"));
}

std::string Planner::too_small(const Cell& cell, const Node& node) const {
  const bool is_srun = cell["launcher"] == "srun";
  const auto* owner = site_.allocation().is_slurm() ? "the job holds" : "there are";
  const auto [cpus, gpus, own_cpus] = demand_of(matrix_, cell);
  // Only mpirun's core binding counts in whole cores.
  const int have = !is_srun && cell["cpu_bind"] == "cores" ? node.cores : node.cpus;
  if ((own_cpus || site_.allocation().is_slurm()) && cpus > have)
    return fmt::format("it needs {} on a node, and {} {}", count_of(cpus, "CPU"), owner, have);
  // A node without a usable GPU is a failure, not a small node.
  if (node.gpu_count > 0 && gpus > node.gpu_count) {
    return fmt::format("it needs {} on a node, and {} {}", count_of(gpus, "GPU"), owner, node.gpu_count);
  }
  return "";
}

NodeIndices Planner::choose_nodes(const Cell& cell, const std::function<bool(std::size_t)>& available) const {
  const Stack& stack = stack_of(cell);
  const bool picks_hosts = stack.launchers.at(std::string(cell["launcher"])).picks_hosts();
  const auto wanted = picks_hosts ? node_count(cell) : stack.nodes.size();
  NodeIndices nodes;
  for (std::size_t i = 0; i < stack.nodes.size() && nodes.size() < wanted; ++i) {
    if (available(i) && too_small(cell, stack.nodes[i]).empty()) nodes.push_back(i);
  }
  if (!picks_hosts && nodes.size() < wanted) nodes.clear();
  return nodes;
}

Launch Planner::launch_of(const Cell& job, const NodeIndices& nodes, int tasks_on_node, bool beside_jobs) const {
  const Stack& stack = stack_of(job);
  Launch launch{.launcher = std::string(job["launcher"]),
                .nodes = static_cast<int>(node_count(job)),
                .tasks_per_node = count_in(job, "tasks_per_node"),
                .cpus_per_task = count_in(job, "cpus_per_task"),
                .gpus_per_task = count_in(job, "gpus_per_task"),
                .gpu_bind = std::string(job["gpu_bind"]),
                .mask = std::string(job["mask"]),
                .mps = std::string(job["mps"]),
                .cpu_bind = std::string(job["cpu_bind"]),
                .pmi = std::string(job["pmi"]),
                .nccl_transport = std::string(job["nccl_transport"]),
                .memory = std::string(job["memory"]),
                .sharing = beside_jobs ? Launch::Sharing::beside_jobs : Launch::Sharing::alone};
  launch.patience_s = std::clamp(static_cast<int>(matrix_.timeout_s / 2), 1, launch.patience_s);
  launch.tasks = static_cast<int>(std::min<long>(long{launch.nodes} * launch.tasks_per_node, INT_MAX));
  if (launch.uses_gpus()) launch.gpus_per_node = even_gpu_count(stack, nodes);
  if (stack.launchers.at(launch.launcher).picks_hosts()) {
    for (const auto index : nodes) launch.hosts.push_back(stack.nodes[index].name);
  }

  const Node& smallest =
      stack.nodes[std::ranges::min(nodes, {}, [&](std::size_t index) { return stack.nodes[index].cores; })];
  launch.oversubscribed = tasks_on_node > smallest.cores;
  const int threads = launch.cpus_per_task != 0 ? launch.cpus_per_task : std::max(smallest.cores / tasks_on_node, 1);
  if (launch.cpus_per_task == 0) {
    // srun counts hardware threads where Slurm does.
    const auto& extra = matrix_.launcher_args.at(std::string(job["launcher_args"]));
    const auto words = extra.contains("srun") ? join(extra.at("srun"), "=") : "";
    const bool whole_cores = launch.launcher == "srun" && !launch.oversubscribed && !words.contains("nomultithread") &&
                             !words.contains("threads-per-core=1");
    launch.cpus_per_task = threads * (whole_cores ? std::max(smallest.cpus / smallest.cores, 1) : 1);
  }
  for (const auto& entry : matrix_.expect) {
    if (job.matches(entry.cells)) append(launch.expected_causes, entry.causes);
  }
  launch.variables = matrix_.envs.at(std::string(job["env"]));
  launch.variables.emplace("OMP_NUM_THREADS", std::to_string(threads));
  if (launch.launcher == "aprun" && launch.uses_gpus())
    launch.variables.emplace("CRAY_CUDA_MPS", launch.mps == "site" ? "1" : "0");
  return launch;
}

PlacedCell Planner::place(const Cell& cell, const NodeIndices& nodes) const {
  const Stack& stack = stack_of(cell);
  const Launcher& launcher = stack.launchers.at(std::string(cell["launcher"]));
  const auto jobs = jobs_of(matrix_, cell);
  int tasks_on_node = 0;
  for (const auto& job : jobs) tasks_on_node += count_in(job, "tasks_per_node");

  PlacedCell placed{.skip = launcher.unusable};
  for (const auto& job : jobs) {
    if (auto reason = needs_a_gpu(job); !reason.empty()) return {.skip = std::move(reason)};
    auto launch = launch_of(job, nodes, tasks_on_node, jobs.size() > 1);
    auto command = launcher_command(launch, launcher, site_.allocation());
    if (auto* refusal = std::get_if<Unsupported>(&command)) return {.skip = std::move(refusal->reason)};
    Step step{std::move(launch), std::get<Command>(std::move(command)), &stack, nodes,
              matrix_.wrappers.at(std::string(job["wrapper"]))};

    if (const auto& by_launcher = matrix_.launcher_args.at(std::string(job["launcher_args"])); !by_launcher.empty()) {
      const auto words = by_launcher.find(step.launch.launcher);
      if (words == by_launcher.end()) {
        return {.skip =
                    fmt::format("launcher_args: {} has nothing for {}", job["launcher_args"], step.launch.launcher)};
      }
      append(step.command.line, words->second);
    }
    placed.steps.push_back(std::move(step));
  }
  return placed;
}

PlacedCell Planner::place_if_it_fits(const Cell& cell, const NodeIndices& nodes) const {
  for (const auto index : nodes) {
    if (auto reason = too_small(cell, stack_of(cell).nodes[index]); !reason.empty())
      return {.skip = std::move(reason), .too_large = true};
  }
  return place(cell, nodes);
}

PlacedCell Planner::place(const Cell& cell) const {
  const auto& all = stack_of(cell).nodes;
  const auto nodes = choose_nodes(cell, [](std::size_t) { return true; });
  if (nodes.size() >= node_count(cell)) return place(cell, nodes);

  // The command is still worth showing, as for a machine on which it would fit.
  auto placed = place(cell, {0});
  const auto small = std::ranges::find_if(all, [&](const Node& node) { return !too_small(cell, node).empty(); });
  if (placed.skip.empty()) {
    placed.too_large = true;
    placed.skip = all.size() >= node_count(cell)
                      ? too_small(cell, *small)
                      : fmt::format("it needs {}, and this run has {}", count_of(node_count(cell), "node"), all.size());
  }
  return placed;
}

std::string Planner::suite_skip(const Launch& launch, const std::string& suite) {
  return launch.uses_gpus() || runs_on_host(suite) ? "" : suite + " needs a GPU, and the cell uses host memory";
}

}  // namespace launchmatrix
