#pragma once

#include "harness/check/job_script/job_script.hpp"

namespace launchmatrix {

/// What a script's directives set up for its commands.
struct JobHeader {
  Environment variables;  ///< the job's environment as the script starts
  Strings absent;         ///< variables that the job is known to lack
  Environment shape;      ///< requests that the job does not export, as the equivalent SLURM_* variables
  std::string obstacle;   ///< why none of the script's launches can be checked, if so
};

/// Reads the #SBATCH, #PBS or #BSUB lines, and adds the scheduler, options, warnings and unresolved lines to `script`.
JobHeader read_job_header(std::string_view text, const std::string& name, const Environment& environment,
                          JobScript& script);

/// The words after a directive's marker, by sbatch's rules for quotes, backslashes and comments.
/// Nothing if a quote is never closed.
std::optional<Strings> directive_words(std::string_view text);

/// The options of one #SBATCH line. Words that sbatch would refuse, and variables that it would not expand, are added
/// to `problems`, with the line and text left unset.
LauncherOptions read_sbatch_directive(const Strings& words, std::vector<Unresolved>& problems);

/// The SBATCH_* variables that override a script's directives, as options.
LauncherOptions sbatch_options_in(const Environment& environment);

/// "--name" or "--name=value".
std::string long_form(const LauncherOption& option);

}  // namespace launchmatrix
