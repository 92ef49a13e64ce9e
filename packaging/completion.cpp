#include <fmt/format.h>

#include "harness/matrix/axes.hpp"
#include "packaging/describe.hpp"

namespace launchmatrix {
namespace {

/// What to offer as the value of `option`, in the words of completion.bash.
Strings offers_for(const OptionHelp& option) {
  Strings selectors{"suite=", "id="};
  for (const auto& axis : axis_names()) selectors.push_back(axis + "=");
  const std::map<std::string, Strings> by_value{
      {"FILE", {"@files"}},   {"LOG", {"@files"}},        {"WORKER", {"@files"}},
      {"DIR", {"@folders"}},  {"RUN", {"@folders"}},      {"RUN|history", {"@folders", "history"}},
      {"AXIS", axis_names()}, {"SUITES", known_suites()}, {"KEY=VALUE", selectors}};
  const auto found = by_value.find(option.value);
  return found == by_value.end() ? option.choices : found->second;
}

}  // namespace

std::string bash_completion(const std::vector<CommandHelp>& commands, const std::string& script) {
  std::map<std::string, Strings> table;
  for (const auto& command : commands) {
    const auto& top = commands.front().name;
    if (command.name != top) table[top + " argument"].push_back(command.name);
    for (const auto& option : command.options) {
      append(table[command.name + " options"], option.names);
      if (option.names.empty()) table[command.name + " argument"] = offers_for(option);
      for (const auto& name : option.names) {
        if (!option.value.empty()) table[command.name + " " + name] = offers_for(option);
      }
    }
  }
  Strings rows;
  for (const auto& [key, words] : table)
    rows.push_back(fmt::format("[{}]={}", shell_quote(key), shell_quote(join(words, " "))));
  return replace_all(script, "# @TABLE@", join(rows, "\n    "));
}

}  // namespace launchmatrix
