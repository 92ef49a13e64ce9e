#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/check/launch_line/launcher_options.hpp"
#include "results/record/launch.hpp"

namespace launchmatrix {

/// A user's launch, split so that `launcher + wrappers + another program` never runs the user's program.
struct LaunchLine {
  Strings launcher;  ///< the launcher and its options as typed, without a closing "--"
  Strings wrappers;  ///< `env NAME=VALUE ...`, the only wrapper that is safe to keep
  Strings program;   ///< the program and its arguments; may be empty
  Launch asked;

  /// The whole line.
  Strings words() const;
};

/// Throws InputError where it cannot tell where the options end, and for a line that starts several programs or
/// runs commands of the user's, whether by an option or by a variable of `environment`.
LaunchLine read_launch_line(const Strings& words, const Environment& environment);

/// The same, but a count whose value is unknown is `unknown_count` instead of zero.
LaunchLine read_partly_known_line(const Strings& words, const Environment& environment);

/// The value of `Launch::launcher` for a command such as "/opt/bin/mpiexec.hydra", if it is a launcher.
std::optional<std::string> launcher_family(std::string_view command);

LauncherOptions options_of(const LaunchLine& line);

/// `line.launcher` without the `unwanted` options. In a bundle of short options, only the last can be removed.
Strings without_options(const LaunchLine& line, const std::function<bool(const LauncherOption&)>& unwanted);

/// What a check puts in front of the worker: launcher and wrappers, less the options that touch the user's files.
Strings checked_words(const LaunchLine& line);

/// Whether the variable `name` sends a launch's input or output to the user's files, or has a shell run one of them.
bool names_user_file(std::string_view name);

/// Why a check of `line` may not see what its ranks really get: its program looks like a wrapper, which is not run.
std::optional<std::string> skipped_wrapper(const LaunchLine& line);
/// The word of the program that starts ranks of its own, such as torchrun.
std::optional<std::string> inner_launcher(const LaunchLine& line);

}  // namespace launchmatrix
