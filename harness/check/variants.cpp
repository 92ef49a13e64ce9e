#include "harness/check/variants.hpp"

#include <fmt/format.h>

#include "support/secrets.hpp"

namespace launchmatrix {
namespace {

/// One change to a launch.
struct Remedy {
  std::vector<CauseId> causes;  ///< the causes that this change can fix
  bool applies = true;
  Strings options;  ///< each replaces an option of the same name
  Strings unset;
  Environment exported;
  Strings wrappers;
};

std::vector<Remedy> srun_remedies(const UserLaunch& launch, const Surroundings& around) {
  const Launch& asked = launch.line.asked;
  const auto mask = lookup(asked.variables, mask_variable);
  const std::vector<CauseId> misplaced{"ipc-cgroup-isolation", "gpu-bind-unsatisfied", "ranks-share-one-gpu",
                                       "local-rank-exceeds-visible-gpus"};
  const std::vector<CauseId> inherited{
      "gpu-bind-unsatisfied", "ranks-share-one-gpu",       "task-count-mismatch",    "nested-step-inherits-settings",
      "invalid-gres",         "conflicting-slurm-options", "step-exceeds-allocation"};
  std::vector<Remedy> remedies{
      {{"ipc-cgroup-isolation"}, around.task_sharing, {"--gres-flags=allow-task-sharing"}},
      {misplaced, asked.gpu_bind != "none", {"--gpu-bind=none"}},
      {{"pmi-mismatch", "hang", "crash", "launch-failed"},
       !around.pmi.empty() && asked.pmi != around.pmi,
       {"--mpi=" + around.pmi}},
      {{"task-count-mismatch"}, asked.tasks_per_node != 0, {fmt::format("--ntasks-per-node={}", asked.tasks_per_node)}},
      {{"no-gpu-in-step", "gpu-outside-job"},
       asked.gpus_per_task == 0,
       {fmt::format("--gres=gpu:{}", std::max({around.gpus_per_node, asked.tasks_per_node, 1}))}},
      {{"gpu-outside-job"}, true, {"--gpu-bind=per_task:1"}},
      {{"cpu-binding-one-core"}, asked.cpus_per_task != 0, {fmt::format("--cpus-per-task={}", asked.cpus_per_task)}},
      {{"cpu-bind-unsatisfied", "cpu-overlap", "cpu-binding-one-core"}, true, {"--cpu-bind=none"}},
      {{"step-resources-busy"}, true, {"--overlap"}},
      {{"env-not-forwarded", "library-path", "program-not-found"}, true, {"--export=ALL"}},
      {{"mask-overridden"},
       mask.has_value(),
       {},
       {mask_variable},
       {},
       {"env", fmt::format("{}={}", mask_variable, mask.value_or(""))}},
  };
  for (const auto& names : std::vector<Strings>{
           {"SLURM_GPU_BIND", "SLURM_TRES_BIND"},
           {"SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK"},
           {"SLURM_NTASKS", "SLURM_NPROCS"},
           {"SLURM_NTASKS_PER_GPU"},
           {"SLURM_GPUS"},
           {"SLURM_CPU_BIND", "SLURM_CPU_BIND_LIST", "SLURM_CPU_BIND_TYPE", "SLURM_CPU_BIND_VERBOSE"}}) {
    remedies.push_back({inherited, true, {}, names});
  }
  return remedies;
}

std::vector<Remedy> mpirun_remedies(const UserLaunch& launch, const Surroundings& around) {
  const bool open_mpi = around.mpi_library.starts_with("Open MPI");
  std::vector<Remedy> remedies{
      {{"not-enough-slots"}, open_mpi, {"--oversubscribe"}},
      {{"cpu-binding-one-core", "cpu-overlap", "cpu-bind-unsatisfied"}, true, {"--bind-to", "none"}},
      {{"library-path"}, open_mpi, {"-x", "LD_LIBRARY_PATH"}},
      {{"ranks-share-one-gpu", "gpu-bind-unsatisfied", "gpu-missing", "ipc-cgroup-isolation"},
       around.gpus_per_node != 0 && launch.line.asked.gpus_per_task != 0,
       {},
       {"SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_TRES_BIND"},
       {{"SLURM_GPUS_PER_NODE", std::to_string(around.gpus_per_node)}}},
  };
  for (const auto& [name, value] : launch.line.asked.variables)
    remedies.push_back({{"env-not-forwarded"}, open_mpi, {"-x", name}});
  return remedies;
}

std::vector<Remedy> library_remedies(const Surroundings& around) {
  const auto library = to_lower(around.mpi_library);
  const std::vector<CauseId> unaware{"mpi-not-gpu-aware"};
  return {{unaware, library.starts_with("open mpi"), {}, {}, {{"OMPI_MCA_opal_cuda_support", "1"}}},
          {unaware, library.contains("cray"), {}, {}, {{"MPICH_GPU_SUPPORT_ENABLED", "1"}}},
          {unaware, library.starts_with("mpich"), {}, {}, {{"MPIR_CVAR_ENABLE_GPU", "1"}}},
          {unaware, library.contains("mvapich"), {}, {}, {{"MV2_USE_CUDA", "1"}}},
          {{"ucx-cuda-transport-config"}, true, {}, {"UCX_TLS"}},
          {{"mask-invalid", "ranks-share-one-gpu"}, true, {}, {mask_variable}}};
}

/// The launch with the remedy applied, or nothing if the remedy does not change it.
std::optional<UserLaunch> apply_remedy(const UserLaunch& launch, const Remedy& remedy) {
  auto environment = launch.environment;
  auto shell_lines = launch.shell_lines;
  Strings unset;
  std::ranges::copy_if(remedy.unset, std::back_inserter(unset),
                       [&](const std::string& name) { return environment.erase(name) > 0; });
  if (!unset.empty()) shell_lines.push_back("unset " + join(unset, " "));
  for (const auto& [name, value] : remedy.exported) {
    if (std::exchange(environment[name], value) != value)
      shell_lines.push_back(fmt::format("export {}={}", name, shell_quote(value)));
  }

  auto words = launch.line.launcher;
  if (!remedy.options.empty()) {
    const auto name = read_option_word(option_table(launch.line.asked.launcher), remedy.options, 0).front().name;
    // Each -x is for another variable.
    words = without_options(launch.line, [&](const auto& option) { return option.name == name && name != "x"; });
    append(words, remedy.options);
  }
  append(words, remedy.wrappers);
  append(words, launch.line.wrappers);
  append(words, launch.line.program);

  auto changed = read_user_launch(words, environment);
  changed.shell_lines = shell_lines;
  if (changed.text() == launch.text()) return std::nullopt;
  return changed;
}

/// Whether Slurm set the mask: it then lists the job's GPUs, by their node indices or renumbered from zero.
bool is_slurms_mask(const Environment& environment) {
  const auto mask = lookup(environment, mask_variable);
  const auto held = lookup(environment, environment.contains("SLURM_STEP_GPUS") ? "SLURM_STEP_GPUS" : "SLURM_JOB_GPUS");
  if (!mask || !held) return false;
  Strings counted;
  while (counted.size() < split(*held, ',').size()) counted.push_back(std::to_string(counted.size()));
  return mask == held || mask == join(counted, ",");
}

}  // namespace

std::string UserLaunch::text() const {
  auto lines = shell_lines;
  lines.push_back(secrets().shell_words(line.words()));
  for (const auto& word : unexpanded) lines.back() = replace_all(lines.back(), shell_quote(word), '"' + word + '"');
  return join(lines, "\n");
}

Secrets UserLaunch::secrets() const {
  Secrets known(line.asked.variables);
  known.add(environment);
  known.add_command(line.words());
  return known;
}

UserLaunch read_user_launch(const Strings& words, Environment environment) {
  std::erase_if(environment, [](const auto& entry) { return names_user_file(entry.first); });
  auto stated = environment;
  if (is_slurms_mask(environment)) stated.erase(mask_variable);
  return {read_launch_line(words, stated), std::move(environment)};
}

std::vector<UserLaunch> variants_of(const UserLaunch& launch, const Findings& errors,
                                    const Surroundings& surroundings) {
  const auto& family = launch.line.asked.launcher;
  auto remedies = family == "srun"     ? srun_remedies(launch, surroundings)
                  : family == "mpirun" ? mpirun_remedies(launch, surroundings)
                                       : std::vector<Remedy>();
  append(remedies, library_remedies(surroundings));
  std::vector<UserLaunch> variants;
  for (const auto& remedy : remedies) {
    if (!remedy.applies || std::ranges::none_of(remedy.causes, [&](CauseId cause) { return has_cause(errors, cause); }))
      continue;
    if (auto variant = apply_remedy(launch, remedy)) variants.push_back(std::move(*variant));
  }
  return variants;
}

}  // namespace launchmatrix
