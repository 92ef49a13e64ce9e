#pragma once

// The installed files that describe launchmatrix, written at build time from its own definitions.

#include "harness/commands/command_line.hpp"
#include "support/text.hpp"

namespace launchmatrix {

struct OptionHelp {
  Strings names;      ///< with their dashes; empty for an argument that goes by position
  std::string value;  ///< what it takes, such as FILE; empty for a flag
  Strings choices;
  std::string text;
  std::string usual;
  std::string group;
  bool required = false;
  bool repeats = false;
};

struct CommandHelp {
  std::string name;
  std::string text;
  std::string footer;
  std::vector<OptionHelp> options;
};

/// The program itself, then each of its commands.
std::vector<CommandHelp> command_help(const CLI::App& app);

std::string man_page(const std::vector<CommandHelp>& commands);
/// `script`, with its line "# @TABLE@" replaced by the commands and options.
std::string bash_completion(const std::vector<CommandHelp>& commands, const std::string& script);
/// `outline`, with the definitions that come from the tables of axes, suites, benchmarks, causes and demands.
std::string matrix_schema(const std::string& outline);

}  // namespace launchmatrix
