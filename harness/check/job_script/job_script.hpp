#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "harness/check/launch_line/launch_line.hpp"
#include "results/record/finding.hpp"

namespace launchmatrix {

/// A line that could affect a launch, and that a check leaves out.
struct Unresolved {
  int line = 0;
  std::string text;
  std::string reason;
  bool hides_launch = false;  ///< it holds a launch, or may, that is not among `JobScript::launches`
};

struct ScriptLaunch {
  int line = 0;
  std::string text;
  LaunchLine launch;
  Environment exported;  ///< by the script so far, or assigned in front of the command
  Strings unset;         ///< by the script so far; none is also in `exported`
  Strings setup;         ///< as `JobScript::setup`, up to this line
  int group = 0;         ///< launches of one group run at the same time
  Strings unexpanded;    ///< the program's words that hold a $VARIABLE or $(command) whose value is not known
};

struct JobScript {
  std::string scheduler;   ///< whose directives it has: "slurm", "pbs", "lsf" or empty
  Strings sbatch_options;  ///< each as --long or --long=value, in order
  /// Safely quoted commands, in order: module lines, ulimit, and exports of search paths, which build on the modules.
  Strings setup;
  std::vector<ScriptLaunch> launches;
  /// Launches that depend on something unknown. They are for display only, and have no launcher words to run.
  std::vector<ScriptLaunch> partly_known;
  std::vector<Unresolved> unresolved;
  Findings warnings;
};

/// What the script would do if submitted from `environment`. Nothing is run. Throws InputError, with `name` and the
/// line, for text that sbatch or the shell could not parse.
JobScript read_job_script(std::string_view text, const std::string& name, const Environment& environment);

/// The options that give a check's job the script's shape, but none of its files, mail, timing or name.
Strings options_for_check(const JobScript& script);

/// Describes a script's launches, unresolved lines and warnings.
std::string describe_script(const JobScript& script);

/// The same as JSON. Its `launches` include the partly known ones, with `checkable` false. What is unknown is null.
nlohmann::json script_json(const JobScript& script);

}  // namespace launchmatrix
