#include "harness/check/shell/script_state.hpp"

#include <fmt/format.h>

#include <utility>

#include "harness/check/shell/names.hpp"
#include "harness/check/shell/shell_expansion.hpp"
#include "harness/check/shell/unknown_text.hpp"

namespace launchmatrix {
namespace {

/// `value` as one shell word whose unknown ${NAME} parts the job expands; nothing if any other part is unknown.
std::optional<std::string> with_variables_deferred(std::string_view value) {
  std::string word;
  while (!is_known(value)) {
    const auto source = first_unknown(value);
    if (!source.starts_with("${") || !is_variable_name(source.substr(2, source.size() - 3))) return std::nullopt;
    const auto start = value.find(unknown_begin);
    word += (start > 0 ? shell_quote(value.substr(0, start)) : "") + '"' + source + '"';
    value.remove_prefix(std::min(start + source.size() + 2, value.size()));
  }
  return value.empty() ? word : word + shell_quote(value);
}

/// Whether a module or ml line changes the environment. The others list, or write the user's collections.
bool changes_modules(const Strings& arguments) {
  if (arguments[0] == "ml" && arguments.size() == 2 && arguments[1].starts_with('-')) return arguments[1] != "-t";
  const auto verb =
      std::find_if_not(arguments.begin() + 1, arguments.end(), [](const auto& word) { return word.starts_with('-'); });
  if (verb == arguments.end()) return false;
  if (arguments[0] == "ml") {
    return !is_among(*verb, "list li avail av show display spider help whatis keyword save s savelist disable");
  }
  return is_among(*verb, "load add try-load try-add unload rm del swap switch sw purge reset restore use unuse");
}

}  // namespace

bool is_shell_assignment(std::string_view word) {
  const auto name = leading_name(word);
  const auto rest = word.substr(name.size());
  return !name.empty() &&
         (rest.starts_with('=') || rest.starts_with("+=") || (rest.starts_with('[') && rest.contains("]=")));
}

std::optional<Strings> ScriptState::follow(const ShellCommand& command, const Strings& arguments) {
  const auto name = arguments.empty() ? "" : arguments[0];
  if (arguments.empty()) {
    for (const auto& word : command.words) {
      if (is_shell_assignment(word)) assign_word(command, word, false);
    }
  } else if (is_among(name, "export declare typeset local readonly")) {
    declare(command, arguments);
  } else if (name == "unset") {
    unset(command, arguments);
  } else if (name == "set") {
    set_options(arguments);
  } else if (is_among(name, "module ml ulimit")) {
    if (name == "ulimit" || changes_modules(arguments)) add_setup(command, arguments);
  } else if (is_among(name, "for select") && arguments.size() > 1 && is_variable_name(arguments[1])) {
    lose_track_of(command, arguments[1]);
  } else if (is_among(name, "for read mapfile readarray getopts let") || command.words[0].starts_with("((") ||
             (name == "printf" && has(arguments, "-v"))) {
    const auto text = join(command.words, " ");
    for (std::string_view rest = text; !rest.empty();) {
      const auto variable = leading_name(rest);
      const auto before = rest.data() == text.data() ? '-' : rest.data()[-1];
      if (!variable.empty() && !is_any_of(before, "-${")) lose_track_of(command, std::string(variable));
      rest.remove_prefix(std::max<std::size_t>(variable.size(), 1));
    }
  } else {
    if (is_among(name, "source . eval")) variables_.expect_unseen_assignments();
    return std::nullopt;
  }
  return std::exchange(problems_, {});
}

Strings ScriptState::export_for_command(const ShellCommand& command, const std::string& word, bool expanded) {
  if (expanded) {
    assign(command, std::string(leading_name(word)), word.substr(word.find('=') + 1), true);
  } else {
    assign_word(command, word, true);
  }
  return std::exchange(problems_, {});
}

void ScriptState::assign_word(const ShellCommand& command, std::string_view word, bool exports) {
  const std::string name(leading_name(word));
  const char sign = word[name.size()];
  if (sign == '[') return lose_track_of(command, name, exports);
  const auto start = sign == '+' && variables_.value(name) ? variables_.expansion(name) : "";
  assign(command, name, start + expand_value(word.substr(word.find('=') + 1), variables_), exports);
}

void ScriptState::assign(const ShellCommand& command, const std::string& name, std::string value, bool exports) {
  if (!command.enclosure.empty()) return lose_track_of(command, name, exports);
  if (exports || exports_all_) variables_.mark_exported(name);
  const auto deferred = is_search_path(name) ? with_variables_deferred(value) : std::nullopt;
  if (deferred) return setup_.push_back(fmt::format("export {}={}", name, *deferred));

  const bool runs_command = value.contains("$(") || value.contains("`");
  if (!is_known(value) && (runs_command || variables_.is_exported(name) || is_search_path(name))) {
    problems_.push_back(
        fmt::format("{} depends on {}, which the script's text does not give.", name, first_unknown(value)));
  }
  variables_.assign(name, std::move(value));
}

void ScriptState::lose_track_of(const ShellCommand& command, const std::string& name, bool exports) {
  if (exports || exports_all_) variables_.mark_exported(name);
  variables_.assign(name, unknown_text(fmt::format("${} (set on line {})", name, command.line)));
  if (!variables_.is_exported(name) && !is_search_path(name)) return;
  problems_.push_back(command.enclosure.empty()
                          ? fmt::format("{} gets a value that the script's text does not give.", name)
                          : fmt::format("{} is changed inside {}, which is not followed.", name, command.enclosure));
}

void ScriptState::declare(const ShellCommand& command, const Strings& arguments) {
  std::string flags;
  for (const auto& word : arguments) flags += word.starts_with('-') || word.starts_with('+') ? word : "";
  if (flags.contains("f") || flags.contains("p")) return;
  const bool exports = arguments[0] == "export" || flags.contains("x");
  const bool plain = flags.find_first_not_of("-xrg") == std::string::npos;

  const auto first = std::ranges::find_if_not(command.words, is_shell_assignment) + 1;
  for (auto typed = first; typed < command.words.end(); ++typed) {
    if (plain && is_shell_assignment(*typed)) {
      assign_word(command, *typed, exports);
      continue;
    }
    for (const auto& word : expand_word(*typed, variables_)) {
      const std::string name(leading_name(word));
      if (name.empty() && !is_known(word)) {
        variables_.expect_unseen_assignments();
        problems_.push_back(fmt::format("The variables that {} names are not known.", first_unknown(word)));
      } else if (name.empty()) {
        continue;
      } else if (plain && is_assignment(word)) {
        assign(command, name, word.substr(name.size() + 1), exports);
      } else if (!plain || !command.enclosure.empty()) {
        lose_track_of(command, name, exports);
      } else if (exports) {
        const auto value = variables_.value(name);
        if (value && !is_search_path(name) && !variables_.is_exported(name)) assign(command, name, *value, true);
        variables_.mark_exported(name);
      }
    }
  }
}

void ScriptState::unset(const ShellCommand& command, const Strings& arguments) {
  if (has(arguments, "-f")) return;
  for (auto name = arguments.begin() + 1; name != arguments.end(); ++name) {
    if (!is_known(*name))
      problems_.push_back(fmt::format("The variables that {} names are not known.", first_unknown(*name)));
    if (!is_variable_name(*name)) continue;
    if (!command.enclosure.empty()) {
      lose_track_of(command, *name, name->starts_with("SLURM_") || *name == mask_variable);
    } else if (is_search_path(*name)) {
      setup_.push_back("unset " + *name);
    } else {
      variables_.unset(*name);
    }
  }
}

void ScriptState::set_options(const Strings& arguments) {
  for (std::size_t at = 1; at < arguments.size(); ++at) {
    const auto& word = arguments[at];
    if (word == "--") return variables_.expect_unseen_assignments();
    if (word == "allexport") exports_all_ = arguments[at - 1].starts_with('-');
    if ((word.starts_with('-') || word.starts_with('+')) && word.contains("a")) exports_all_ = word.starts_with('-');
  }
}

void ScriptState::add_setup(const ShellCommand& command, const Strings& arguments) {
  const auto text = join(arguments, " ");
  if (!command.enclosure.empty()) {
    problems_.push_back(fmt::format("It stands inside {}, so the check does not repeat it.", command.enclosure));
  } else if (!is_known(text)) {
    problems_.push_back(fmt::format("It depends on {}, so the check does not repeat it.", first_unknown(text)));
  } else {
    setup_.push_back(shell_join(arguments));
  }
}

}  // namespace launchmatrix
