#pragma once

#include "harness/check/job_script/job_script.hpp"

namespace launchmatrix {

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
