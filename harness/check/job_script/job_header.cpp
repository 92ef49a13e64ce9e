#include "harness/check/job_script/job_header.hpp"

#include <ranges>

#include "harness/check/launch_line/launch_request.hpp"
#include "harness/check/launch_line/launch_traps.hpp"
#include "harness/check/shell/names.hpp"
#include "harness/check/shell/unknown_text.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

/// PBS's "select=2:mpiprocs=4:ngpus=4", Torque's "nodes=2:ppn=4:gpus=4" and LSF's "-nnodes 2", as sbatch options.
LauncherOptions foreign_shape_options(std::string_view scheduler, const std::string& flag, const std::string& value) {
  if (scheduler == "lsf") {
    if (flag == "-nnodes" || flag == "-n") return {{flag == "-n" ? "ntasks" : "nodes", {value}}};
    const auto tile = flag == "-R" ? value.find("ptile=") : std::string::npos;
    if (tile == std::string::npos) return {};
    return {{"ntasks-per-node", {value.substr(tile + 6, value.find(']', tile) - tile - 6)}}};
  }
  // Chunks of several kinds, joined by "+", have no one shape.
  if (flag != "-l" || value.contains("+")) return {};
  LauncherOptions options;
  for (const auto& field : split(replace_all(value, ",", ":"), ':')) {
    const auto key = leading_name(field);
    const auto count = field.substr(field.find('=') + 1);
    if (is_among(key, "select nodes")) options.push_back({"nodes", {count}});
    if (is_among(key, "mpiprocs ppn")) options.push_back({"ntasks-per-node", {count}});
    if (is_among(key, "ngpus gpus")) options.push_back({"gpus-per-node", {count}});
    if (key == "ompthreads") options.push_back({"cpus-per-task", {count}});
  }
  return options;
}

class JobHeaderReader {
 public:
  JobHeaderReader(const std::string& name, JobScript& script) : name_(name), script_(script) {}

  JobHeader read(std::string_view text, const Environment& environment) && {
    bool past_first_command = false;
    for (const auto line : split_lines(text)) {
      text_ = line;
      ++line_;
      const auto trimmed = trim(text_);
      const bool is_command = !trimmed.empty() && !trimmed.starts_with('#');
      past_first_command |= is_command;
      // Directives in a here-document belong to another script.
      if (is_command && trimmed.contains("<<")) break;
      if (trimmed.starts_with("#SBATCH") && (past_first_command || !text_.starts_with('#'))) {
        warn_of_ignored_directive(past_first_command);
      } else if (!past_first_command) {
        read_directive();
      }
    }
    header_.variables = environment;
    if (script_.scheduler == "slurm") {
      start_slurm_job(environment);
    } else {
      header_.shape = variables_of_options(foreign_options_);
    }
    return std::move(header_);
  }

 private:
  void warn(std::string_view evidence, std::string explanation, std::string fix) {
    script_.warnings.push_back(make_trap("conflicting-slurm-options", fmt::format("{}:{}: {}", name_, line_, evidence),
                                         std::move(fix), Confidence::certain));
    script_.warnings.back().explanation = std::move(explanation);
  }

  void warn_of_ignored_directive(bool past_first_command) {
    warn(fmt::format("\"{}\" is ignored, because it {}.", trim(text_),
                     past_first_command ? "comes after the first command" : "is indented"),
         "sbatch reads only directives that start in column one, before the first command.",
         "Move it to the top of the script, with nothing in front of the #.");
  }

  void read_directive() {
    for (const auto& [marker, scheduler] : {std::pair{"#SBATCH", "slurm"}, {"#PBS", "pbs"}, {"#BSUB", "lsf"}}) {
      if (!text_.starts_with(marker)) continue;
      const auto words = directive_words(text_.substr(std::string_view(marker).size()));
      if (!words) throw InputError("{}:{}: a quote is never closed.", name_, line_);
      if (script_.scheduler != "slurm") script_.scheduler = scheduler;
      if (text_.starts_with("#SBATCH")) return read_slurm_directive(*words);
      for (const auto& [flag, value] : std::views::pairwise(*words))
        append(foreign_options_, foreign_shape_options(scheduler, flag, value));
    }
  }

  void read_slurm_directive(const Strings& words) {
    std::vector<Unresolved> problems;
    if (!words.empty() && is_among(to_lower(words[0]), "hetjob packjob")) {
      header_.obstacle = "The job is heterogeneous. Check each component as a script of its own.";
      problems.push_back({.reason = header_.obstacle});
    }
    for (auto& option : header_.obstacle.empty() ? read_sbatch_directive(words, problems) : LauncherOptions{}) {
      if (option.name == "gres-flags" && option.value().contains("allow-task-sharing")) {
        warn("sbatch refuses --gres-flags=allow-task-sharing.", "Only srun takes this flag.", "Move it to srun.");
      }
      options_.push_back(std::move(option));
    }
    for (const auto& problem : problems)
      script_.unresolved.push_back({line_, std::string(text_), problem.reason, problem.hides_launch});
  }

  void start_slurm_job(const Environment& environment) {
    append(options_, sbatch_options_in(environment));
    auto& variables = header_.variables;
    if (variables.contains("SLURM_JOB_ID")) {
      std::erase_if(variables, [](const auto& variable) { return variable.first.starts_with("SLURM_"); });
    }
    for (const auto& option : options_) {
      script_.sbatch_options.push_back(long_form(option));
      if (option.name == "export") variables["SLURM_EXPORT_ENV"] = option.value();
      if (option.name == "job-name") variables["SLURM_JOB_NAME"] = option.value();
    }

    const auto request = stated_request("srun", options_);
    for (const auto& variable : request.variables) add_assignment(variables, variable);
    auto stated = request.layout;
    if (stated.nodes == 0 && stated.tasks == 0 && request.gpus <= 1 && !has_option(options_, "nodelist nodefile")) {
      stated.nodes = 1;
    }
    const auto layout = complete_layout(stated);
    if (layout.nodes > 0) options_.push_back({"nodes", {std::to_string(layout.nodes)}});
    if (layout.tasks > 0) options_.push_back({"ntasks", {std::to_string(layout.tasks)}});
    for (auto& [name, value] : variables_of_options(options_)) {
      (name.starts_with("SLURM_GRES") ? header_.shape : variables)[name] = std::move(value);
    }
    header_.shape.erase("SLURM_GRES_FLAGS");
    // A range of nodes is settled only when the job starts.
    if (layout.nodes < 0) {
      variables.erase("SLURM_NNODES");
      variables.erase("SLURM_JOB_NUM_NODES");
    }
    if (request.gpus_per_node > 0 && !has_option(options_, "exclusive")) {
      variables["SLURM_GPUS_ON_NODE"] = std::to_string(request.gpus_per_node);
    }
    variables["SLURM_JOB_ID"] = unknown_text("${SLURM_JOB_ID}");
    if (const auto folder = lookup(environment, "PWD")) variables["SLURM_SUBMIT_DIR"] = *folder;
    header_.absent =
        split_words("SLURM_CPUS_PER_TASK SLURM_NTASKS_PER_NODE SLURM_GPUS SLURM_GPUS_PER_NODE SLURM_GPUS_PER_TASK");
  }

  const std::string& name_;
  JobScript& script_;
  JobHeader header_;
  LauncherOptions options_;
  LauncherOptions foreign_options_;
  std::string_view text_;
  int line_ = 0;
};

}  // namespace

JobHeader read_job_header(std::string_view text, const std::string& name, const Environment& environment,
                          JobScript& script) {
  return JobHeaderReader(name, script).read(text, environment);
}

}  // namespace launchmatrix
