#pragma once

#include <optional>

#include "harness/check/job_script/job_script.hpp"

namespace launchmatrix {

/// `arguments` without the prefix commands time, nohup, exec, timeout, stdbuf and env.
/// The NAME=VALUE words of an env go to `assignments`.
Strings without_prefix_commands(Strings arguments, Strings& assignments);

/// Why a command other than a launch could affect or hide a launch, if it could. The line and text are left unset.
std::optional<Unresolved> doubt_about_command(const Strings& arguments);

/// Whether a launcher's name is a word of `text`, in quotes or not.
bool mentions_launcher(std::string text);

/// Whether a command substitution in `word` starts a launcher.
bool substitutes_launch(std::string_view word);

/// Whether `word` must be one command or program, though a part of it may be unknown.
bool is_surely_a_program(std::string_view word);

}  // namespace launchmatrix
