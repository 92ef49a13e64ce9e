#pragma once

#include "harness/check/shell/shell_commands.hpp"
#include "harness/check/shell/shell_variables.hpp"

namespace launchmatrix {

/// What a script has set up at one point: its variables, and the commands that a check may safely repeat.
class ScriptState {
 public:
  explicit ScriptState(ShellVariables variables) : variables_(std::move(variables)) {}

  const ShellVariables& variables() const { return variables_; }
  const Strings& setup() const { return setup_; }

  /// Follows `command` if it assigns, unsets, loads modules or the like, and returns what could not be followed.
  /// Nothing for any other command. `arguments` are its expanded words, without assignments in front.
  std::optional<Strings> follow(const ShellCommand& command, const Strings& arguments);

  /// Assigns and exports a NAME=VALUE that stands in front of a command. Returns what could not be followed.
  Strings export_for_command(const ShellCommand& command, const std::string& word, bool expanded);

 private:
  void assign_word(const ShellCommand& command, std::string_view word, bool exports);
  void assign(const ShellCommand& command, const std::string& name, std::string value, bool exports);
  void lose_track_of(const ShellCommand& command, const std::string& name, bool exports = false);
  void declare(const ShellCommand& command, const Strings& arguments);
  void unset(const ShellCommand& command, const Strings& arguments);
  void set_options(const Strings& arguments);
  void add_setup(const ShellCommand& command, const Strings& arguments);

  ShellVariables variables_;
  Strings setup_;
  Strings problems_;
  bool exports_all_ = false;
};

/// Whether `word`, as typed, is NAME=VALUE, NAME+=VALUE or NAME[INDEX]=VALUE.
bool is_shell_assignment(std::string_view word);

}  // namespace launchmatrix
