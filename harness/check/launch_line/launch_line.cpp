#include "harness/check/launch_line/launch_line.hpp"

#include <ranges>

#include "harness/check/launch_line/launch_request.hpp"
#include "harness/check/shell/names.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

[[noreturn]] void refuse_user_commands(std::string_view what) {
  throw InputError("{} runs a command of yours, which a check never does. Leave it out for the check.", what);
}

[[noreturn]] void refuse_several_programs(std::string_view what) {
  throw InputError("{} starts several programs, or takes them from a file. Check each part as a launch of its own.",
                   what);
}

bool is_agent_setting(std::string_view name, std::string_view value) {
  return name.ends_with("_agent") && !is_among(command_name(value), "ssh rsh");
}

bool value_runs_commands(const LauncherOption& option) {
  const auto value = option.value();
  if (option.name == "mca") return is_agent_setting(option.values[0], value);
  if (option.name == "runtime-options") return to_lower(value).contains("agent");
  return option.name == "setopt" && (value.starts_with("initrc") || value.starts_with("userrc"));
}

void refuse_unsafe_options(const LauncherOptions& options, const Strings& words) {
  for (const auto& option : options) {
    const auto& word = words[option.word];
    if (option.role == OptionRole::runs_commands) refuse_user_commands(word);
    if (value_runs_commands(option)) refuse_user_commands(word + " " + option.values[0]);
    if (option.role == OptionRole::several_programs) refuse_several_programs(word);
    if (option.role == OptionRole::launches_nothing) throw InputError("With {}, {} launches nothing.", word, words[0]);
  }
}

void refuse_unsafe_variables(std::string_view launcher, const Environment& environment) {
  for (const auto& [name, value] : environment) {
    if (value.empty() || value == "none") continue;
    if (launcher == "mpirun" && name.contains("_MCA_") && !name.contains("_plm_") && is_agent_setting(name, value)) {
      refuse_user_commands(name);
    }
    if (launcher != "srun") continue;
    if (is_among(name, "SLURM_PROLOG SLURM_EPILOG SLURM_TASK_PROLOG SLURM_TASK_EPILOG")) refuse_user_commands(name);
    if (name == "SLURM_SRUN_MULTI") refuse_several_programs(name);
  }
}

/// Word processors and web pages substitute typographic characters, which a launcher refuses or takes for the program.
void refuse_typeset_signs(const LaunchLine& line) {
  auto words = line.launcher;
  if (!line.program.empty()) words.push_back(line.program.front());
  for (const auto& word : words) {
    if (word.starts_with("\u2013") || word.starts_with("\u2014") || word.starts_with("\u2212"))
      throw InputError("{} starts with a typeset dash. Type plain hyphens.", word);
    if (word.contains("\u00a0")) throw InputError("\"{}\" has a no-break space. Type a plain one.", word);
  }
}

std::size_t first_option_word(std::string_view launcher) { return launcher == "flux" ? 2 : 1; }

}  // namespace

Strings LaunchLine::words() const {
  auto all = launcher;
  append(all, wrappers);
  append(all, program);
  return all;
}

std::optional<std::string> launcher_family(std::string_view command) {
  const auto name = command_name(command);
  if (is_among(name, "srun aprun flux jsrun")) return std::string(name);
  if (is_shell_script_name(name) || name.ends_with(".py")) return std::nullopt;
  if (is_among(name.substr(0, name.find('.')), "mpirun mpiexec orterun prterun")) return "mpirun";
  return std::nullopt;
}

LaunchLine read_partly_known_line(const Strings& words, const Environment& environment) {
  const auto family = words.empty() ? std::nullopt : launcher_family(words[0]);
  if (!family || (family == "flux" && (words.size() < 2 || words[1] != "run"))) {
    throw InputError("A launch starts with srun, mpirun, mpiexec, aprun, flux run or jsrun, but this is \"{}\".",
                     shell_join(words));
  }
  const auto options = read_launcher_options(option_table(*family), words, first_option_word(*family));
  refuse_unsafe_options(options, words);
  refuse_unsafe_variables(*family, environment);
  if (has(words, ":")) refuse_several_programs("The \":\" in this line");

  LaunchLine line;
  auto request = stated_request(*family, options);
  auto next = words.begin() + (options.empty() ? first_option_word(*family) : options.back().end);
  line.launcher.assign(words.begin(), next);
  if (next != words.end() && *next == "--") ++next;
  while (words.end() - next > 1 && is_among(*next, "env /usr/bin/env /bin/env") && is_assignment(next[1])) {
    const auto end = std::find_if_not(next + 1, words.end(), is_assignment);
    line.wrappers.insert(line.wrappers.end(), next, end);
    request.variables.insert(request.variables.end(), next + 1, end);
    next = end;
  }
  line.program.assign(next, words.end());
  refuse_typeset_signs(line);
  if (!line.program.empty() && line.program[0].starts_with('-'))
    throw InputError("{} stands where the program belongs. Put the options in front of it.", line.program[0]);
  line.asked = asked_launch(*family, request, environment);
  return line;
}

LaunchLine read_launch_line(const Strings& words, const Environment& environment) {
  auto line = read_partly_known_line(words, environment);
  for (const auto count : {&Launch::nodes, &Launch::tasks, &Launch::tasks_per_node, &Launch::cpus_per_task,
                           &Launch::gpus_per_task, &Launch::gpus_per_node}) {
    line.asked.*count = std::max(line.asked.*count, 0);
  }
  return line;
}

LauncherOptions options_of(const LaunchLine& line) {
  const auto& family = line.asked.launcher;
  return read_launcher_options(option_table(family), line.launcher, first_option_word(family));
}

Strings without_options(const LaunchLine& line, const std::function<bool(const LauncherOption&)>& unwanted) {
  auto words = line.launcher;
  for (const auto& option : options_of(line) | std::views::reverse) {
    if (!unwanted(option)) continue;
    // In a bundle such as -ulo FILE, the flags in front stay.
    words[option.word].resize(option.column);
    words.erase(words.begin() + option.word + (option.column > 0 ? 1 : 0), words.begin() + option.end);
  }
  return words;
}

Strings checked_words(const LaunchLine& line) {
  auto words = without_options(line, [](const LauncherOption& option) {
    return option.role == OptionRole::left_out || (option.name == "setopt" && option.value().starts_with("output"));
  });
  append(words, line.wrappers);
  return words;
}

bool names_user_file(std::string_view name) {
  return is_among(name,
                  "SRUN_OUTPUT SRUN_ERROR SRUN_INPUT SLURM_STDOUTMODE SLURM_STDERRMODE SLURM_STDINMODE SLURM_BCAST "
                  "SBATCH_OUTPUT SBATCH_ERROR SBATCH_INPUT NCCL_DEBUG_FILE NCCL_TOPO_DUMP_FILE NCCL_GRAPH_DUMP_FILE "
                  "UCX_LOG_FILE I_MPI_DEBUG_OUTPUT OMPI_MCA_orte_output_filename BASH_ENV");
}

std::optional<std::string> inner_launcher(const LaunchLine& line) {
  for (const auto& word : line.program) {
    for (const auto& part : split_words(word)) {
      if (is_among(command_name(part),
                   "torchrun deepspeed accelerate horovodrun torch.distributed.run torch.distributed.launch"))
        return part;
    }
  }
  return std::nullopt;
}

std::optional<std::string> skipped_wrapper(const LaunchLine& line) {
  if (const auto inner = inner_launcher(line))
    return fmt::format("{} starts the processes that do the work, and a check cannot start its worker that way.",
                       *inner);
  if (line.program.empty()) return std::nullopt;
  const auto name = to_lower(command_name(line.program[0]));
  const bool named_like_one = std::ranges::any_of(split_words("wrap bind affinity gpu_rank select_gpu"),
                                                  [&](const auto& part) { return name.contains(part); });
  if (!named_like_one && !is_shell_script_name(name) &&
      !is_among(name,
                "bash sh zsh ksh csh tcsh env numactl taskset unshare apptainer singularity shifter podman podman-hpc "
                "docker enroot ch-run uenv nsys ncu nvprof sarus udocker proot bwrap likwid-pin chrt nice conda mamba "
                "micromamba")) {
    return std::nullopt;
  }
  return fmt::format(
      "{} is replaced along with the program, so a mask, binding, container or MPS daemon that it sets up is not "
      "part of the check.",
      line.program[0]);
}

}  // namespace launchmatrix
