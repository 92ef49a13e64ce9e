#include <fmt/format.h>

#include <array>

#include "harness/check/launch_line/launch_request.hpp"
#include "harness/check/shell/names.hpp"
#include "harness/check/shell/unknown_text.hpp"

namespace launchmatrix {
namespace {

// Of two variables for one option, the later wins.
constexpr auto slurm_option_variables = std::to_array<std::pair<const char*, const char*>>({
    {"SLURM_NNODES", "nodes"},
    {"SLURM_JOB_NUM_NODES", "nodes"},
    {"SLURM_NPROCS", "ntasks"},
    {"SLURM_NTASKS", "ntasks"},
    {"SLURM_NTASKS_PER_NODE", "ntasks-per-node"},
    {"SLURM_NTASKS_PER_GPU", "ntasks-per-gpu"},
    {"SLURM_TRES_PER_TASK", "tres-per-task"},
    {"SLURM_CPUS_PER_TASK", "cpus-per-task"},
    {"SLURM_GRES", "gres"},
    {"SLURM_GRES_FLAGS", "gres-flags"},
    {"SLURM_GPUS", "gpus"},
    {"SLURM_GPUS_PER_NODE", "gpus-per-node"},
    {"SLURM_GPUS_PER_TASK", "gpus-per-task"},
    {"SLURM_TRES_BIND", "tres-bind"},
    {"SLURM_GPU_BIND", "gpu-bind"},
    {"SLURM_CPU_BIND", "cpu-bind"},
    {"SLURM_MPI_TYPE", "mpi"},
});

RankLayout inherit_layout(RankLayout line, RankLayout job) {
  if (line.tasks_per_node != 0) {
    if (line.nodes == 0 && line.tasks <= 0) line.nodes = job.nodes;
  } else if (line.tasks == 0) {
    if (line.nodes == 0 || line.nodes == job.nodes) return complete_layout(job);
    line.tasks_per_node = job.tasks_per_node;
  } else if (line.nodes == 0) {
    job = complete_layout(job);
    if (line.tasks == job.tasks) return job;
    // Launchers place a subset of the job's tasks differently, so use all nodes only if the job has no task count.
    if (job.nodes == 1 || (job.tasks == 0 && line.tasks >= job.nodes)) line.nodes = job.nodes;
  }
  return complete_layout(line);
}

std::string gpu_bind_of(const LaunchRequest& request) {
  if (!request.gpu_bind.empty() || request.tasks_per_gpu == 0) return request.gpu_bind;
  return request.tasks_per_gpu > 0 ? fmt::format("single:{}", request.tasks_per_gpu) : unknown_text("single:N");
}

void ask_for_gpus(Launch& launch, const LaunchRequest& line, const LaunchRequest& job) {
  const auto& request = line.states_gpus ? line : job;
  if (line.states_gpus || line.tasks_per_gpu == 0) launch.gpus_per_task = request.gpus_per_task;
  launch.gpus_per_node = request.gpus_per_node;
  if (request.gpus != 0 && launch.nodes == 1 && (line.states_gpus || job.layout.nodes == 1)) {
    launch.gpus_per_node = request.gpus;
  }

  // Another launcher's ranks are not Slurm's tasks, so the job's binding does not apply to them.
  launch.launcher_binds_gpus = launch.launcher == "srun" || line.gpus_per_task != 0;
  auto binding = gpu_bind_of(line);
  if (binding.empty() && line.gpus_per_task == 0 && launch.launcher_binds_gpus) {
    binding = gpu_bind_of(job);
    // Slurm exports the binding that --gpus-per-task implies, which the user never stated.
    if (binding == fmt::format("per_task:{}", job.gpus_per_task)) binding.clear();
  }
  if (!binding.empty()) launch.gpu_bind = binding;
  if (line.shares_gpus || job.shares_gpus) launch.gpu_bind = "shared";
}

}  // namespace

LaunchRequest inherited_request(const Environment& environment) {
  LauncherOptions options;
  const auto add = [&](const char* variable, const char* option) {
    if (const auto value = lookup(environment, variable); value && !value->empty())
      options.push_back({option, {*value}});
  };
  for (const auto& [variable, option] : slurm_option_variables) add(variable, option);
  add("SRUN_CPUS_PER_TASK", "cpus-per-task");
  auto request = stated_request("srun", options);
  // srun reads SRUN_CPUS_PER_TASK up to Slurm 23.02, and SLURM_CPUS_PER_TASK from 23.11.
  const auto for_old = lookup(environment, "SRUN_CPUS_PER_TASK");
  const auto for_new = lookup(environment, "SLURM_CPUS_PER_TASK");
  if (for_old && for_new && for_old != for_new) request.cpus_per_task = unknown_count;
  return request;
}

Environment variables_of_options(const LauncherOptions& options) {
  Environment variables;
  for (const auto& stated : options) {
    for (const auto& [variable, option] : slurm_option_variables) {
      if (stated.name == option) variables[variable] = stated.value();
    }
  }
  return variables;
}

RankLayout complete_layout(RankLayout layout) {
  auto& [nodes, tasks, per_node] = layout;
  if (tasks == 0 && nodes > 0 && per_node > 0) tasks = multiply_counts(nodes, per_node);
  if (nodes == 0 && tasks == 1) nodes = 1;
  if (nodes == 0 && tasks > 0 && per_node > 0) nodes = (tasks + per_node - 1) / per_node;
  if (nodes <= 0 || tasks <= 0 || per_node < 0) return layout;
  // With a task count, tasks per node is only an upper limit.
  if (per_node == 0 || multiply_counts(nodes, per_node) > tasks) per_node = tasks % nodes == 0 ? tasks / nodes : 0;
  return layout;
}

Launch asked_launch(std::string_view launcher, const LaunchRequest& line, const Environment& environment) {
  const auto job = inherited_request(environment);
  auto offered = line.hosts.value_or(job.layout);
  if (line.hosts && launcher == "srun") offered.tasks_per_node = job.layout.tasks_per_node;
  const auto layout = inherit_layout(line.layout, offered);

  Launch launch{.launcher = std::string(launcher),
                .nodes = layout.nodes,
                .tasks = layout.tasks,
                .tasks_per_node = layout.tasks_per_node,
                .cpus_per_task = line.cpus_per_task != 0 ? line.cpus_per_task : job.cpus_per_task,
                .mps = Mps::any};
  ask_for_gpus(launch, line, job);
  const auto choose = [&](std::string& field, const std::string& stated, const std::string& inherited) {
    if (launcher == "srun" && !inherited.empty()) field = inherited;
    if (!stated.empty()) field = stated;
  };
  choose(launch.cpu_bind, line.cpu_bind, job.cpu_bind);
  choose(launch.pmi, line.pmi, job.pmi);

  Strings variables = {mask_variable};
  append(variables, line.variables);
  for (const auto& variable : variables) {
    if (is_assignment(variable)) add_assignment(launch.variables, variable);
    if (const auto value = lookup(environment, variable)) launch.variables[variable] = *value;
  }
  return launch;
}

}  // namespace launchmatrix
