#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "harness/check/checker.hpp"
#include "harness/check/job_script/job_script.hpp"
#include "harness/check/launch_line/launch_traps.hpp"
#include "launchers/batch/batch_system.hpp"
#include "results/store/json.hpp"
#include "results/verdict/verdict.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

/// Wraps a launch line from the command line as a job script of one line.
JobScript script_of_line(const Strings& words) {
  const auto user = read_user_launch(words, current_environment());
  JobScript script{.launches = {{.line = 1, .text = shell_join(words), .launch = user.line}},
                   .warnings = launch_traps(user.line, user.environment)};
  append(script.warnings, misspelt_variables(user.environment));
  if (const auto reason = skipped_wrapper(user.line))
    script.unresolved.push_back({1, shell_join(user.line.program), *reason});
  return script;
}

UserLaunch launch_in_script(const ScriptLaunch& found) {
  auto environment = after_setup(found.setup, current_environment(), "the script");
  for (const auto& name : found.unset) environment.erase(name);
  for (const auto& [name, value] : found.exported) environment[name] = value;
  auto launch = read_user_launch(found.launch.words(), environment);
  launch.unexpanded = found.unexpanded;
  return launch;
}

bool is_shell_script(const std::string& program, const Environment& environment) {
  const auto file = find_program(program, environment);
  std::array<char, 128> start{};
  if (file) std::ifstream(*file).getline(start.data(), start.size());
  const std::string_view first_line(start.data());
  return first_line.starts_with("#!") &&
         std::ranges::any_of(split_words(first_line), [](const std::string& word) { return word.ends_with("sh"); });
}

/// The secrets to hide when the script is shown, since its variables are shown expanded.
Secrets script_secrets(const JobScript& script, const std::string& text) {
  Secrets secrets(current_environment());
  secrets.add_stated(text);
  for (const auto* launches : {&script.launches, &script.partly_known}) {
    for (const auto& found : *launches) {
      secrets.add(found.exported);
      secrets.add(found.launch.asked.variables);
    }
  }
  return secrets;
}

/// Hides secrets in each string before serialization, since JSON's escapes would keep a secret from matching.
void hide_in_json(nlohmann::json& value, const Secrets& secrets) {
  if (value.is_string()) value = secrets.hide(value.get<std::string>());
  if (!value.is_structured()) return;
  for (auto& part : value) hide_in_json(part, secrets);
}

int check_in_new_job(const CheckOptions& options, const JobScript& script) {
  if (script.scheduler != "slurm") {
    throw InputError(
        "{} is a {} script, and launchmatrix submits to Slurm only. Get such a job, and in it run `launchmatrix check "
        "--here {}`.",
        options.script.string(), script.scheduler, options.script.string());
  }
  Strings arguments{"check", "--here", fs::absolute(options.script).string(),
                    "--runs=" + fs::absolute(options.runs).string()};
  append(arguments, options.typed.without({"--runs"}));
  auto sbatch = options_for_check(script);
  // A launch may hang in every suite, and then each of its variants once.
  constexpr double job_overhead_s = 300;
  const auto matrix = check_matrix(options);
  const double launch_s = matrix.timeout_s * static_cast<double>(matrix.suites.size() + max_variants);
  sbatch.push_back(fmt::format(
      "--time={}", std::ceil((job_overhead_s + launch_s * static_cast<double>(script.launches.size())) / 60)));
  const auto job = submission_system().make_job(options.runs / "checks", sbatch, arguments, "");
  job->submit();
  return job->wait();
}

int check_here(const CheckOptions& options, const JobScript& script, const Secrets& secrets) {
  catch_interrupts();
  std::map<int, std::vector<const ScriptLaunch*>> groups;
  for (const auto& found : script.launches) {
    // Skip a launch with a nested launcher: the worker would not start as the ranks do, so its failures would say
    // nothing about the job.
    if (!inner_launcher(found.launch)) groups[found.group].push_back(&found);
  }
  auto unchecked = script.unresolved;
  Checker checker(options, secrets);

  for (const auto& [number, group] : groups) {
    if (group.size() > max_jobs)
      throw InputError("the script starts {} launches at once, and the limit is {}.", group.size(), max_jobs);
    std::vector<UserLaunch> launches;
    Strings lines;
    for (const auto* found : group) {
      launches.push_back(launch_in_script(*found));
      lines.push_back(std::to_string(found->line));
      const auto& program = found->launch.program;
      if (!program.empty() && !skipped_wrapper(found->launch) &&
          is_shell_script(program.front(), launches.back().environment)) {
        unchecked.push_back({found->line, found->text,
                             program.front() + " is a shell script, and what it sets up is not part of the check."});
      }
    }
    try {
      checker.check(launches, options.script.empty() ? "the launch" : "line " + join(lines, " with "));
    } catch (const Interrupted& reason) {
      if (checker.all_passed()) throw;
      fmt::print("Stopped: {}.\n", reason.what());
      break;
    }
  }

  // The launches above have tested the other warnings. These two are about the script's text, so they still apply.
  for (const auto& finding : script.warnings) {
    if (finding.cause != CauseId("mask-invalid") && finding.cause != CauseId("conflicting-slurm-options")) continue;
    checker.warn(finding);
    checker.say("\n");
  }
  for (const auto& line : unchecked)
    checker.say("Not checked, line {}: {}\n      {}\n", line.line, line.text, line.reason);
  const char* memory = options.host ? " in host memory" : "";
  if (checker.all_passed() && !unchecked.empty()) {
    fmt::print("INCOMPLETE: nothing failed{}, but what is listed as not checked can change the launch.\n", memory);
    return exit_code_of(Verdict::incomplete);
  }
  fmt::print("{}: launchmatrix checked the launch{}, and did not run your program.\n",
             checker.all_passed() ? "PASS" : "FAIL", memory);
  return exit_code_of(checker.all_passed() ? Verdict::pass : Verdict::fail);
}

}  // namespace

int check_command(const CheckOptions& options) {
  if (options.launch.empty() == options.script.empty()) {
    throw InputError(
        "check takes either a job script, or a launch line after \"--\": launchmatrix check -- srun -n2 ./program");
  }
  check_matrix(options);  // bad options are refused before a job is queued for them
  const bool is_line = options.script.empty();
  const auto text = is_line ? join(options.launch, " ") : read_text_file(options.script);
  const auto script =
      is_line ? script_of_line(options.launch) : read_job_script(text, options.script.string(), current_environment());
  const auto secrets = script_secrets(script, text);
  if (options.json) {
    auto reading = script_json(script);
    hide_in_json(reading, secrets);
    fmt::print("{}\n", to_text(reading, 1));
    return 0;
  }
  const bool can_check =
      std::ranges::any_of(script.launches, [](const ScriptLaunch& found) { return !inner_launcher(found.launch); });
  if (options.dry_run || !can_check) {
    fmt::print("{}{}", secrets.hide(describe_script(script)),
               options.dry_run ? "" : "\nINCOMPLETE: there is no launch that can be checked.\n");
    return options.dry_run ? 0 : exit_code_of(Verdict::incomplete);
  }
  if (!options.here && !script.scheduler.empty()) return check_in_new_job(options, script);
  return check_here(options, script, secrets);
}

}  // namespace launchmatrix
