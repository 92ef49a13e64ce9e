#include "harness/check/job_script/job_script.hpp"

#include <map>
#include <ranges>
#include <set>

#include "harness/check/job_script/job_header.hpp"
#include "harness/check/job_script/other_commands.hpp"
#include "harness/check/launch_line/launch_traps.hpp"
#include "harness/check/shell/names.hpp"
#include "harness/check/shell/script_state.hpp"
#include "harness/check/shell/shell_expansion.hpp"
#include "harness/check/shell/unknown_text.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t max_job_script_bytes = std::size_t{1} << 20U;

/// The interpreter on the first line, if it is no shell of the Bourne family.
std::optional<std::string> foreign_interpreter(std::string_view text) {
  if (!text.starts_with("#!")) return std::nullopt;
  for (const auto& word : split_words(text.substr(2, text.find('\n') - 2))) {
    const auto name = command_name(word);
    if (name == "env" || is_option_word(word)) continue;
    return is_among(name, "sh bash dash ksh zsh") ? std::nullopt : std::optional(word);
  }
  return std::nullopt;
}

/// The first unknown text that affects the launcher's options or the placement of the ranks.
std::optional<std::string> unknown_in_launch(const LaunchLine& line, const Environment& environment) {
  auto deciding = line.launcher;
  append(deciding, line.wrappers);
  if (!line.program.empty() && !is_surely_a_program(line.program[0])) deciding.push_back(line.program[0]);
  for (const auto& [name, value] : line.asked.variables) deciding.push_back(value);
  for (const auto& [name, value] : environment) {
    const bool is_option = name.starts_with("SLURM_") || name.starts_with("SRUN_");
    if (is_option && !is_among(name, "SLURM_JOB_ID SLURM_JOB_NAME") && !names_user_file(name))
      deciding.push_back(value);
  }
  const auto unknown = std::ranges::find_if_not(deciding, is_known);
  return unknown == deciding.end() ? std::nullopt : std::optional(first_unknown(*unknown));
}

class JobScriptReader {
 public:
  JobScriptReader(std::string_view text, const std::string& name, const Environment& environment)
      : name_(name),
        header_(read_job_header(text, name, environment, script_)),
        state_(ShellVariables(header_.variables, header_.absent)) {}

  JobScript read(std::string_view text) && {
    if (const auto interpreter = foreign_interpreter(text)) {
      script_.unresolved.push_back(
          {1, "#!" + *interpreter, "Only sh and bash are read. Check the launch with \"check -- LAUNCH\".", true});
    } else {
      read_commands(shell_commands(text, name_));
    }
    script_.setup = state_.setup();
    std::ranges::stable_sort(script_.unresolved, {}, &Unresolved::line);
    return std::move(script_);
  }

 private:
  void read_commands(const std::vector<ShellCommand>& commands) {
    std::optional<ScriptState> outside;
    int subshell = 0;
    for (const auto& command : commands) {
      if (command.subshell != subshell) {
        if (outside) state_ = *outside;
        outside = command.subshell != 0 ? std::optional(state_) : std::nullopt;
        subshell = command.subshell;
      }
      if (!command.function.empty()) functions_[command.function].push_back(command);
      if (!read_command(command)) break;
    }
    if (outside) state_ = *outside;
  }

  Strings arguments_of(const ShellCommand& command) const {
    Strings arguments;
    for (const auto& word : command.words | std::views::drop_while(is_shell_assignment))
      append(arguments, expand_word(word, state_.variables()));
    return arguments;
  }

  void name_line(const ShellCommand& command, const std::string& reason, bool hides_launch = false) {
    script_.unresolved.push_back({command.line, join(command.words, " "), as_written(reason), hides_launch});
  }

  void warn(const std::string& where, const Findings& findings) {
    for (auto finding : findings) {
      if (!warned_.insert(finding.evidence).second) continue;
      finding.evidence = as_written(fmt::format("{}:{}: {}", name_, where, finding.evidence));
      script_.warnings.push_back(std::move(finding));
    }
  }

  /// False if the script ends here.
  bool read_command(const ShellCommand& command) {
    const auto substitutes = [&](const auto& word) {
      return (word.contains("$(") || word.contains("`")) && substitutes_launch(expand_value(word, state_.variables()));
    };
    if (std::ranges::any_of(command.words, substitutes)) {
      name_line(command, "A launch inside a command substitution is not read.", true);
    }
    auto arguments = arguments_of(command);
    if (const auto problems = state_.follow(command, arguments)) {
      for (const auto& problem : *problems) name_line(command, problem);
      for (const auto& word : command.words) {
        if (!is_assignment(word)) continue;
        warn(std::to_string(command.line),
             misspelt_variables({{std::string(leading_name(word)),
                                  expand_value(word.substr(word.find('=') + 1), state_.variables())}}));
      }
      return true;
    }
    Strings assignments;
    arguments = without_prefix_commands(std::move(arguments), assignments);
    if (arguments.empty()) return true;
    const bool runs_once = command.enclosure.empty() && command.subshell == 0;
    if (arguments[0] == "exit" && runs_once) return false;

    if (functions_.contains(arguments[0])) {
      call_function();
      if (mentions_launcher(join(arguments, " ")))
        name_line(command, fmt::format("A launch through the function {} is not read.", arguments[0]), true);
    } else if (arguments[0] == "wait") {
      if (runs_once) end_group();
    } else if (launcher_family(arguments[0])) {
      if (arguments.size() != 2 || !is_among(arguments[1], "--version -V --help"))
        read_launch(command, arguments, assignments);
    } else if (const auto doubt = doubt_about_command(arguments)) {
      name_line(command, doubt->reason, doubt->hides_launch);
    }
    return true;
  }

  /// Marks every variable that any function sets as unknown, since one function may call another. The problems were
  /// reported at the definitions.
  void call_function() {
    for (const auto& command : functions_ | std::views::values | std::views::join)
      state_.follow(command, arguments_of(command));
  }

  void end_group() {
    if (!group_members_.empty()) ++group_;
    group_members_.clear();
  }

  Environment launch_environment(const ScriptState& state, const std::string& launcher) const {
    auto environment = state.variables().environment();
    environment.insert(header_.shape.begin(), header_.shape.end());
    if (launcher_family(launcher) != "mpirun") return environment;

    // Unsetting the variable is not enough: mpirun's daemon gets the job's request unless another replaces it.
    const auto per_task = lookup(header_.variables, "SLURM_GPUS_PER_TASK");
    if (per_task && !environment.contains("SLURM_GPUS_PER_NODE")) environment.emplace("SLURM_GPUS_PER_TASK", *per_task);
    const auto in_a_job = std::ranges::any_of(split_words("SLURM_JOB_ID PBS_JOBID LSB_JOBID FLUX_URI"),
                                              [&](const auto& name) { return environment.contains(name); });
    if (!in_a_job && script_.scheduler.empty()) environment.emplace("SLURM_JOB_NUM_NODES", "1");
    return environment;
  }

  void read_launch(const ShellCommand& command, const Strings& arguments, const Strings& assignments) {
    if (!command.enclosure.empty()) {
      return name_line(command, fmt::format("A launch inside {} is not read.", command.enclosure), true);
    }
    if (command.words.back().ends_with("\\ ") || command.words.back().ends_with("\\\t")) {
      return name_line(command, "A blank follows the backslash, so the shell does not join the next line to this one.",
                       true);
    }
    if (!header_.obstacle.empty()) return name_line(command, header_.obstacle, true);
    if (command.background && !launching_subshells_.insert(command.subshell).second) {
      return name_line(command, "Only the first launch of a sequence in the background is read.", true);
    }

    auto state = state_;
    Strings problems;
    for (const auto& word : command.words | std::views::take_while(is_shell_assignment))
      append(problems, state.export_for_command(command, word, false));
    for (const auto& word : assignments) append(problems, state.export_for_command(command, word, true));
    for (const auto& problem : problems) name_line(command, problem);
    try {
      add_launch(command, arguments, state);
    } catch (const InputError& error) {
      name_line(command, error.what(), true);
    }
    if (!command.background) end_group();
  }

  void add_launch(const ShellCommand& command, const Strings& arguments, const ScriptState& state) {
    const auto environment = launch_environment(state, arguments[0]);
    auto line = read_partly_known_line(arguments, environment);
    const auto unknown = unknown_in_launch(line, environment);
    if (!unknown) line = read_launch_line(arguments, environment);
    Strings unexpanded;
    for (auto& word : line.program) {
      if (!is_known(word)) unexpanded.push_back(as_written(word));
      word = as_written(word);
    }

    warn(std::to_string(command.line), launch_traps(line, environment));
    warn(std::to_string(command.line), misspelt_variables(environment));
    warn(std::to_string(command.line), misspelt_variables(line.asked.variables));
    for (const auto& [other_line, other] : group_members_) {
      warn(fmt::format("{} and {}", other_line, command.line), concurrency_traps(other, line));
    }
    group_members_.emplace_back(command.line, line);
    if (const auto wrapper = skipped_wrapper(line)) name_line(command, *wrapper);

    ScriptLaunch launch{command.line,
                        join(command.words, " "),
                        std::move(line),
                        state.variables().exported(),
                        state.variables().removed(),
                        state.setup(),
                        group_,
                        std::move(unexpanded)};
    std::erase_if(launch.unset, [&](const auto& name) { return launch.exported.contains(name); });
    std::erase_if(launch.exported,
                  [](const auto& variable) { return !is_known(variable.second) || names_user_file(variable.first); });
    if (!unknown) return script_.launches.push_back(std::move(launch));
    name_line(command, fmt::format("The launch depends on {}, which the script's text does not give.", *unknown), true);
    launch.launch.launcher.clear();
    script_.partly_known.push_back(std::move(launch));
  }

  const std::string& name_;
  JobScript script_;
  JobHeader header_;
  ScriptState state_;
  std::map<std::string, std::vector<ShellCommand>> functions_;
  std::set<int> launching_subshells_;
  std::set<std::string> warned_;
  std::vector<std::pair<int, LaunchLine>> group_members_;
  int group_ = 0;
};

}  // namespace

JobScript read_job_script(std::string_view text, const std::string& name, const Environment& environment) {
  if (text.contains('\0') || text.contains(unknown_begin) || text.contains(unknown_end))
    throw InputError("{} is not a text file.", name);
  if (text.size() > max_job_script_bytes)
    throw InputError("{} is larger than 1 MiB, the limit for a job script.", name);
  return JobScriptReader(text, name, environment).read(text);
}

}  // namespace launchmatrix
