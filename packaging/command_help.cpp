#include <CLI/CLI.hpp>

#include "packaging/describe.hpp"

namespace launchmatrix {
namespace {

OptionHelp help_of(const CLI::Option& option) {
  OptionHelp help{.text = option.get_description(),
                  .group = option.get_group(),
                  .required = option.get_required(),
                  .repeats = option.get_items_expected_max() > 1};
  for (const auto& name : option.get_snames()) help.names.push_back("-" + name);
  for (const auto& name : option.get_lnames()) help.names.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return help;

  // CLI11 puts a validator's words behind the type, as in "TEXT:{text,json}".
  const auto type = option.get_type_name();
  help.value = type.substr(0, type.find(':'));
  help.usual = option.get_default_str();
  if (const auto brace = type.find(":{"); brace != std::string::npos)
    help.choices = split(type.substr(brace + 2, type.find('}') - brace - 2), ',');
  return help;
}

CommandHelp help_of(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description(), command.get_footer()};
  // An option without a group is hidden.
  for (const auto* option : command.get_options()) {
    if (!option->get_group().empty()) help.options.push_back(help_of(*option));
  }
  return help;
}

}  // namespace

std::vector<CommandHelp> command_help(const CLI::App& app) {
  std::vector<CommandHelp> commands{help_of(app)};
  for (const auto* command : app.get_subcommands(nullptr)) commands.push_back(help_of(*command));
  return commands;
}

}  // namespace launchmatrix
