#include <nlohmann/json.hpp>

#include "harness/batch_job.hpp"
#include "harness/check/checker.hpp"
#include "harness/execution/interrupt.hpp"
#include "harness/reading/dry_run.hpp"
#include "harness/reading/launch_traps.hpp"
#include "harness/reading/misspelt_variables.hpp"
#include "results/json.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

/// A lone launch line, as a script of one line.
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
  return read_user_launch(found.launch.words(), environment);
}

/// A script's words are shown with their variables filled in.
void print_reading(const JobScript& script, const std::string& text) {
  auto shown = Secrets(current_environment()).hide(text);
  for (const auto* launches : {&script.launches, &script.partly_known}) {
    for (const auto& found : *launches) shown = UserLaunch{found.launch, found.exported}.secrets().hide(shown);
  }
  fmt::print("{}", shown);
}

int check_in_new_job(const CheckOptions& options, const JobScript& script) {
  if (script.scheduler != "slurm") {
    throw InputError(
        "{} is a {} script, and launchmatrix submits to Slurm only. Get such a job, and in it run `launchmatrix check "
        "--here {}`.",
        options.script.string(), script.scheduler, options.script.string());
  }
  Strings arguments{"check", "--here", fs::absolute(options.script).string(),
                    "--runs=" + fs::absolute(options.runs).string(), "--timeout=" + options.timeout};
  if (options.host) arguments.emplace_back("--host");
  if (!options.worker.empty()) arguments.push_back("--worker=" + options.worker.string());
  if (!options.suites.empty()) arguments.push_back("--suites=" + join(options.suites, ","));
  auto sbatch = options_for_check(script);
  sbatch.push_back(fmt::format("--time={}", 5 + 5 * script.launches.size()));
  BatchJob job(options.runs / "checks", sbatch, arguments);
  job.submit();
  return job.wait();
}

int check_here(const CheckOptions& options, const JobScript& script) {
  catch_interrupts();
  std::map<int, std::vector<const ScriptLaunch*>> groups;
  for (const auto& found : script.launches) groups[found.group].push_back(&found);
  Checker checker(options);

  for (const auto& [number, group] : groups) {
    if (group.size() > most_jobs)
      throw InputError("the script starts {} launches at once, and the limit is {}.", group.size(), most_jobs);
    std::vector<UserLaunch> launches;
    Strings lines;
    for (const auto* found : group) {
      launches.push_back(launch_in_script(*found));
      lines.push_back(std::to_string(found->line));
    }
    try {
      checker.check(launches, options.script.empty() ? "the launch" : "line " + join(lines, " with "));
    } catch (const Interrupted& reason) {
      if (checker.all_passed()) throw;
      fmt::print("Stopped: {}.\n", reason.what());
      break;
    }
  }

  // Traps that the launches could have shown have been tried, so only those about the text itself are left.
  for (const auto& finding : script.warnings) {
    if (finding.cause == "mask-invalid" || finding.cause == "conflicting-slurm-options")
      fmt::print("Warning  {}\n{}\n", finding.cause, format_finding(finding, "      "));
  }
  for (const auto& line : script.unresolved)
    print_reading(script, fmt::format("Not checked, line {}: {}\n      {}\n", line.line, line.text, line.reason));
  const bool passed = checker.all_passed();
  const bool whole = std::ranges::none_of(script.unresolved, &Unresolved::hides_launch);
  fmt::print("{}: launchmatrix checked the launch{}, and did not run your program.\n",
             !passed ? "FAIL"
             : whole ? "PASS"
                     : "INCOMPLETE",
             options.host ? " in host memory" : "");
  return !passed ? 1 : whole ? 0 : 3;
}

}  // namespace

int check_command(const CheckOptions& options) {
  if (options.launch.empty() == options.script.empty()) {
    throw InputError(
        "check takes either a job script, or a launch line after \"--\": launchmatrix check -- srun -n2 ./program");
  }
  check_matrix(options);  // bad options are refused before a job is queued for them
  const auto script = options.script.empty() ? script_of_line(options.launch)
                                             : read_job_script(read_text_file(options.script), options.script.string(),
                                                               current_environment());
  if (options.dry_run) {
    print_reading(script, options.json ? to_text(script_json(script), 1) + '\n' : describe_script(script));
    return 0;
  }
  if (script.launches.empty()) {
    print_reading(script, describe_script(script) + "\nINCOMPLETE: there is no launch that can be checked.\n");
    return 3;
  }
  return options.here || script.scheduler.empty() ? check_here(options, script) : check_in_new_job(options, script);
}

}  // namespace launchmatrix
