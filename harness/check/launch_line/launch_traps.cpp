#include "harness/check/launch_line/launch_traps.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/check/launch_line/launch_request.hpp"
#include "harness/check/shell/names.hpp"
#include "harness/check/shell/unknown_text.hpp"

namespace launchmatrix {
namespace {

/// By default, Open MPI binds each rank to one core in a launch of up to this many ranks.
constexpr int max_ranks_bound_to_core = 2;

/// The confidence that `line`'s launcher is Open MPI's; nothing if it is another's.
std::optional<Confidence> open_mpi_confidence(const LaunchLine& line) {
  if (line.asked.launcher != "mpirun") return std::nullopt;
  const auto path = to_lower(line.launcher[0]);
  const auto options = options_of(line);
  if (path.contains("openmpi") || has_option(options, "x mca npernode oversubscribe allow-run-as-root")) {
    return Confidence::likely;
  }
  if (path.contains("hydra") || path.contains("mpich") || has_option(options, "ppn env envall depth cpu-bind")) {
    return std::nullopt;
  }
  return Confidence::possible;
}

Strings mask_entries(const Launch& launch) {
  const auto mask = lookup(launch.variables, mask_variable);
  return mask && is_known(*mask) ? split(*mask, ',') : Strings{};
}

class TrapFinder {
 public:
  TrapFinder(const LaunchLine& line, const Environment& environment)
      : line_(line),
        asked_(line.asked),
        environment_(environment),
        options_(options_of(line)),
        stated_(stated_request(asked_.launcher, options_)),
        job_(inherited_request(environment)) {}

  Findings find() && {
    if (asked_.launcher == "srun") {
      isolated_peers();
      replaced_mask();
      uneven_tasks();
      inherited_settings();
      settings_not_inherited();
    }
    if (asked_.launcher == "mpirun") daemon_as_one_task();
    if (const auto confidence = open_mpi_confidence(line_)) {
      variables_not_forwarded(*confidence);
      threads_on_one_core(*confidence);
    }
    invalid_mask();
    return std::move(findings_);
  }

 private:
  template <class... Args>
  void warn(CauseId cause, Args&&... args) {
    findings_.push_back(make_trap(cause, std::forward<Args>(args)...));
  }

  bool ranks_share_a_node() const {
    return asked_.tasks_per_node > 1 || (asked_.tasks_per_node <= 0 && asked_.tasks > std::max(asked_.nodes, 1));
  }

  void isolated_peers() {
    const auto& binding = asked_.gpu_bind;
    const bool implied = binding == "default" && asked_.gpus_per_task > 0;
    const bool stated = is_among(binding.substr(0, binding.find(':')), "per_task single map_gpu mask_gpu closest");
    if (!ranks_share_a_node() || !(implied || stated)) return;
    warn("ipc-cgroup-isolation",
         fmt::format("{} binds each of a node's ranks to GPUs of its own. Where Slurm constrains devices, they cannot "
                     "open each other's memory.",
                     implied ? fmt::format("--gpus-per-task={}", asked_.gpus_per_task) : "--gpu-bind=" + binding),
         "Use --gpu-bind=none and pick the GPU by local rank, or from Slurm 23.11.4 give srun "
         "--gres-flags=allow-task-sharing.");
  }

  void replaced_mask() {
    const auto sets_mask = [](const std::string& word) { return word.starts_with(fmt::format("{}=", mask_variable)); };
    if (!asked_.variables.contains(mask_variable) || std::ranges::any_of(line_.wrappers, sets_mask)) return;
    const auto assignment = fmt::format("{}={}", mask_variable, as_written(asked_.variables.at(mask_variable)));
    warn("mask-overridden", assignment + " is set outside srun, which replaces or removes it in a step with GPUs.",
         fmt::format("Set it inside the step: srun ... env {} PROGRAM.", assignment));
  }

  void uneven_tasks() {
    if (asked_.nodes < 2 || asked_.tasks <= asked_.nodes) return;
    if (stated_.layout.tasks_per_node != 0 || job_.layout.tasks_per_node != 0) return;
    warn("task-count-mismatch",
         fmt::format("{} tasks run on {} nodes without --ntasks-per-node, so Slurm may spread them unevenly.",
                     asked_.tasks, asked_.nodes),
         fmt::format("Add --ntasks-per-node={}.", (asked_.tasks + asked_.nodes - 1) / asked_.nodes),
         Confidence::possible);
  }

  void inherited_settings() {
    const auto beaten = [&](std::string_view winner, std::string_view loser, std::string_view variables) {
      warn("nested-step-inherits-settings",
           fmt::format("srun inherits the job's {}, which outranks this line's {}.", winner, loser),
           fmt::format("Run \"unset {}\" before srun, or state the same in both places.", variables));
    };
    if (job_.gpus_per_task > 0 && stated_.gpus_per_task == 0 && stated_.gpus_per_node + stated_.gpus > 0) {
      beaten("--gpus-per-task", "GPU request", "SLURM_GPUS_PER_TASK SLURM_TRES_PER_TASK");
    }
    if (stated_.gpus_per_task > 0 && stated_.gpu_bind.empty() && !job_.gpu_bind.empty() &&
        job_.gpu_bind != fmt::format("per_task:{}", stated_.gpus_per_task)) {
      beaten("--gpu-bind=" + job_.gpu_bind, "--gpus-per-task", "SLURM_GPU_BIND SLURM_TRES_BIND");
    }
    if (stated_.layout.tasks == 0 && job_.layout.tasks > 0 && asked_.tasks > 0 && asked_.tasks != job_.layout.tasks) {
      beaten(fmt::format("--ntasks={}", job_.layout.tasks), count_of(asked_.tasks, "task"),
             "SLURM_NTASKS SLURM_NPROCS");
    }
    if (stated_.tasks_per_gpu + job_.tasks_per_gpu > 0 && stated_.gpus_per_task + job_.gpus_per_task > 0) {
      warn("conflicting-slurm-options", "srun refuses --ntasks-per-gpu with --gpus-per-task, even an inherited one.",
           "Keep one of the two, in the job and the step alike.");
    }
  }

  void settings_not_inherited() {
    if (job_.cpus_per_task > 1 && stated_.cpus_per_task == 0 && !environment_.contains("SRUN_CPUS_PER_TASK")) {
      warn("cpu-binding-one-core",
           fmt::format("In Slurm 22.05 and 23.02, srun does not inherit the job's --cpus-per-task={}.",
                       job_.cpus_per_task),
           fmt::format("Give srun -c {} as well.", job_.cpus_per_task), Confidence::possible);
      findings_.back().severity = Severity::note;
    }
    auto exports =
        lookup(environment_, "SRUN_EXPORT_ENV").value_or(lookup(environment_, "SLURM_EXPORT_ENV").value_or(""));
    for (const auto& option : options_) {
      if (option.name == "export") exports = option.value();
    }
    if (!exports.empty() && !has(split(to_lower(exports), ','), "all")) {
      warn("env-not-forwarded",
           fmt::format("With --export={}, the ranks get neither PATH nor what modules and exports have set.", exports),
           "Give srun --export=ALL, or add ALL to its list.");
    }
  }

  void daemon_as_one_task() {
    if (job_.gpus_per_task <= 0 || !ranks_share_a_node()) return;
    warn("ranks-share-one-gpu",
         "mpirun starts its daemon on each node as one Slurm task, so under the job's --gpus-per-task all the ranks "
         "there may get one task's GPUs.",
         "Allocate with --gpus-per-node or --gres instead, or launch with srun.");
  }

  void variables_not_forwarded(Confidence confidence) {
    if (asked_.nodes == 1 || (asked_.nodes <= 0 && !stated_.hosts)) return;
    Strings lost;
    for (const auto& [name, value] : environment_) {
      // Under Slurm the daemons start through srun, which passes on everything but the mask.
      const bool tuning = name.starts_with("NCCL_") || name.starts_with("UCX_") || name.starts_with("CUDA_MPS_");
      if (name != mask_variable && (!tuning || environment_.contains("SLURM_JOB_ID"))) continue;
      const auto forwards = [&wanted = name](const std::string& entry) { return leading_name(entry) == wanted; };
      if (std::ranges::none_of(stated_.variables, forwards) && std::ranges::none_of(line_.wrappers, forwards)) {
        lost.push_back(name);
      }
    }
    if (lost.empty()) return;
    warn("env-not-forwarded",
         fmt::format("Open MPI gives {} only to the ranks on mpirun's own node.", join(lost, ", ")),
         fmt::format("Add -x {}.", join(lost, " -x ")), confidence);
  }

  void threads_on_one_core(Confidence confidence) {
    const int threads = parse_int(lookup(environment_, "OMP_NUM_THREADS").value_or("")).value_or(0);
    const bool on_one_core =
        asked_.binds_to(CpuBind::cores) ||
        (asked_.binds_to(CpuBind::unstated) && asked_.tasks > 0 && asked_.tasks <= max_ranks_bound_to_core);
    if (threads < 2 || !on_one_core || stated_.cpus_per_task != 0) return;
    warn("cpu-binding-one-core",
         fmt::format("OMP_NUM_THREADS is {}, but Open MPI binds each of these ranks to one core.", threads),
         fmt::format("Add --map-by slot:PE={}, or use --bind-to none.", threads), confidence);
  }

  void invalid_mask() {
    const auto mask = lookup(asked_.variables, mask_variable);
    const auto entries = mask_entries(asked_);
    if (!mask || (!mask->empty() && std::set(entries.begin(), entries.end()).size() == entries.size())) return;
    warn("mask-invalid", fmt::format("{}=\"{}\" is empty or repeats a GPU, so CUDA shows none.", mask_variable, *mask),
         "Name each GPU once, or unset the variable.");
  }

  const LaunchLine& line_;
  const Launch& asked_;
  const Environment& environment_;
  LauncherOptions options_;
  LaunchRequest stated_;
  LaunchRequest job_;
  Findings findings_;
};

}  // namespace

Finding make_trap(CauseId cause, std::string evidence, std::string fix, Confidence confidence) {
  auto finding = make_finding(cause, as_written(std::move(evidence)), confidence, Severity::warning);
  finding.fix = as_written(std::move(fix));
  return finding;
}

Findings launch_traps(const LaunchLine& line, const Environment& environment) {
  return TrapFinder(line, environment).find();
}

Findings concurrency_traps(const LaunchLine& first, const LaunchLine& second) {
  const auto first_options = options_of(first);
  const auto second_options = options_of(second);
  const auto neither_has = [&](std::string_view names) {
    return !has_option(first_options, names) && !has_option(second_options, names);
  };
  if (!neither_has("host hostfile nodelist relative node-list")) return {};

  Findings findings;
  if (first.asked.launcher == "srun") {
    if (second.asked.launcher == "srun" && neither_has("exact overlap exclusive cpus-per-task nodes")) {
      findings.push_back(make_trap("step-resources-busy",
                                   "A step takes all of the job's cores on its nodes, so these may run in turn.",
                                   "Give each srun --exact and its share of cores, memory and GPUs."));
    }
    return findings;
  }
  const auto& binding = first.asked.cpu_bind;
  const auto bound = binding == "default" ? open_mpi_confidence(first) : Confidence::likely;
  if (first.asked.launcher == "mpirun" && bound && binding != "none" && binding == second.asked.cpu_bind &&
      neither_has("cpu-list rankfile")) {
    findings.push_back(make_trap("cpu-overlap", "Each mpirun binds its ranks starting from the same first cores.",
                                 "Give each its own cores (Open MPI: --cpu-set), or use --bind-to none.", *bound));
  }
  const auto mask = mask_entries(first.asked);
  const auto other_mask = mask_entries(second.asked);
  if (const auto shared = std::ranges::find_first_of(mask, other_mask); shared != mask.end()) {
    findings.push_back(make_trap("ranks-share-one-gpu", fmt::format("Both masks name GPU {}.", *shared),
                                 "Give the launches disjoint masks, or share the GPU under MPS."));
  }
  return findings;
}

}  // namespace launchmatrix
