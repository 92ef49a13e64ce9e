#include "support/secrets.hpp"

#include <unistd.h>

#include <ranges>
#include <utility>

namespace launchmatrix {
namespace {

/// A shorter value, such as "1" or "none", is also part of other text, so it is hidden only behind its name.
constexpr std::size_t shortest_secret = 8;

/// What stands before the "@" of each URL in `value`, and its parameters with a secret's name.
Strings credentials_in(std::string_view value) {
  Strings found;
  for (auto at = value.find("://"); at != std::string_view::npos; at = value.find("://")) {
    value.remove_prefix(at + 3);
    const auto url = value.substr(0, std::min(value.find_first_of(" \t\n\"',;"), value.find("://")));
    const auto query = std::min(url.find('?'), url.size());
    const auto sign = url.substr(0, query).rfind('@');
    const auto user = url.substr(0, sign == std::string_view::npos ? 0 : sign);
    if (const auto colon = user.find(':'); colon < user.find('/')) {
      found.emplace_back(user);
      found.emplace_back(user.substr(colon + 1));
    } else if (user.size() >= 2 * shortest_secret && !has(user, '/')) {
      found.emplace_back(user);  // a token in place of a user's name
    }
    for (const auto& parameter : split(url.substr(std::min(query + 1, url.size())), '&')) {
      const auto name = to_lower(parameter.substr(0, parameter.find('=')));
      if (name.size() + 1 < parameter.size() && (looks_secret(name) || name == "sig" || name.ends_with("signature")))
        append(found, {parameter, parameter.substr(name.size() + 1)});
    }
  }
  return found;
}

/// Whether a value only says where a secret is, as SSH_AUTH_SOCK's does.
bool names_a_file(const std::string& value) { return value.starts_with('/') && ::access(value.c_str(), F_OK) == 0; }

std::string within_single_quotes(const std::string& text) { return replace_all(text, "'", R"('\'')"); }

struct StatedSecret {
  std::string variable;    ///< from which a script takes it
  std::string prefix;      ///< "NAME=", "--token " or "Bearer "
  std::string_view value;  ///< within the text, without its quotes
};

std::string_view value_at(std::string_view text, std::size_t start) {
  const auto rest = text.substr(start);
  if (!rest.starts_with('"') && !rest.starts_with('\'')) return rest.substr(0, rest.find_first_of(" \t\r\n\"',;&|)"));
  // A quote that this line does not close is the end of one, as in echo "KEY=".
  const auto end = rest.find_first_of(std::string{rest[0], '\n'}, 1);
  return rest.substr(1, end != std::string_view::npos && rest[end] == rest[0] ? end - 1 : 0);
}

/// A secret's value cannot be another variable's name, a message's placeholder, or a path.
bool can_be_secret(std::string_view value) {
  return !value.empty() && !value.starts_with('$') && !value.starts_with("\"$") && !value.starts_with("VALUE") &&
         !value.starts_with(hidden_mark) && !names_a_file(std::string(value));
}

/// The variable for the secret that `name`, then `separator`, then `value` states; empty if it states none.
std::string secret_variable(std::string_view name, char separator, std::string_view value) {
  if (!can_be_secret(value)) return "";
  if (separator == ' ' && name == "Bearer") return "BEARER_TOKEN";
  if (separator == ' ' && (!name.starts_with('-') || value.starts_with('-'))) return "";
  const bool is_variable =
      !name.starts_with('-') && std::ranges::none_of(name, [](unsigned char letter) { return std::islower(letter); });
  if (is_variable) return looks_secret(name) ? std::string(name) : "";
  return !option_looks_secret(name, value) ? "" : name.contains('-') ? variable_for_option(name) : std::string(name);
}

/// Each secret that `text` gives behind its name, in order.
std::vector<StatedSecret> stated_secrets(std::string_view text) {
  constexpr std::size_t longest_name = 100;
  const auto in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '-'; };
  std::vector<StatedSecret> found;
  for (std::size_t start = 0, end = 0; end + 1 < text.size(); start = ++end) {
    while (end < text.size() && in_name(text[end])) ++end;
    const auto name = text.substr(start, end - start);
    if (end + 1 >= text.size() || name.empty() || name.size() > longest_name) continue;
    if (text[end] != '=' && (text[end] != ' ' || (!name.starts_with('-') && name != "Bearer"))) continue;
    const auto value =
        value_at(text, text[end] == ' ' ? std::min(text.find_first_not_of(' ', end), text.size()) : end + 1);
    if (auto variable = secret_variable(name, text[end], value); !variable.empty()) {
      found.push_back({std::move(variable), std::string(name) + text[end], value});
      end = value.end() - text.begin();
    }
  }
  return found;
}

/// The variable for the word at `index`, if that is the value of a secret option in the word before it.
std::string variable_for_word(const Strings& words, std::size_t index) {
  const bool follows_option = index > 0 && is_word(words[index - 1], "_-") && words[index - 1].starts_with('-');
  return follows_option ? secret_variable(words[index - 1], ' ', words[index]) : "";
}

}  // namespace

void Secrets::insert(std::vector<Replacement>& list, Replacement replacement) {
  if (has(list, replacement)) return;
  const auto rank = [](const Replacement& each) { return std::pair(!each.is_assignment, each.text.size()); };
  const auto place = std::ranges::upper_bound(list, rank(replacement), std::greater(), rank);
  list.insert(place, std::move(replacement));
}

void Secrets::add_secret(const std::string& variable, const std::string& prefix, const std::string& value) {
  const auto reference = "${" + variable + ":?}";
  if (value.size() >= shortest_secret) {
    insert(variables_, {value, reference});
  } else {
    insert(variables_, {prefix + value, prefix + reference, true});
    insert(hidden_, {prefix + value, prefix + hidden_mark, true});
  }
  // Line by line, since a launcher may put a label in front of each, and also as it reads within a quoted word.
  for (const auto& line : split(value, '\n')) {
    if (line.size() < shortest_secret) continue;
    insert(hidden_, {line, hidden_mark});
    insert(hidden_, {within_single_quotes(line), hidden_mark});
  }
}

void Secrets::add(const Environment& environment) {
  for (const auto& [name, value] : environment) {
    if (looks_secret(name) && !value.empty() && !names_a_file(value)) add_secret(name, name + "=", value);
    for (const auto& part : credentials_in(value)) {
      insert(variables_, {value, "${" + name + ":?}"});
      if (part.size() >= shortest_secret) {
        insert(hidden_, {part, hidden_mark});
      } else if (part.contains(':')) {
        insert(hidden_, {part + "@", hidden_mark + std::string("@")});
      }
    }
  }
}

void Secrets::add_stated(std::string_view text) {
  for (const auto& [variable, prefix, value] : stated_secrets(text)) add_secret(variable, prefix, std::string(value));
  add({{"URLS", std::string(text)}});
}

void Secrets::add_command(const Strings& words) {
  for (const auto& [index, word] : std::views::enumerate(words)) {
    // Known secrets are left out, since they keep their own variables.
    const auto rest = hide_known(word);
    if (const auto variable = variable_for_word(words, index); !variable.empty() && rest == word)
      add_secret(variable, words[index - 1] + " ", word);
    for (const auto& [variable, prefix, value] : stated_secrets(rest))
      add_secret(variable, prefix, word.starts_with(prefix) ? word.substr(prefix.size()) : std::string(value));
  }
}

std::string Secrets::hide_known(std::string text) const {
  for (const auto& [secret, by, is_assignment] : hidden_) text = replace_all(std::move(text), secret, by);
  return text;
}

std::string Secrets::hide(std::string text) const {
  text = hide_known(std::move(text));
  std::string shown;
  std::size_t copied = 0;
  for (const auto& stated : stated_secrets(text)) {
    const auto start = static_cast<std::size_t>(stated.value.data() - text.data());
    shown.append(text, copied, start - copied).append(hidden_mark);
    copied = start + stated.value.size();
  }
  shown.append(text, copied);
  return shown.contains("://") ? Secrets(Environment{{"URLS", shown}}).hide_known(shown) : shown;
}

Strings Secrets::hide_each(const Strings& words) const {
  Strings shown;
  for (const auto& [index, word] : std::views::enumerate(words))
    shown.push_back(variable_for_word(words, index).empty() ? hide(word) : hidden_mark);
  return shown;
}

std::string Secrets::shell_lines(std::string lines) const {
  for (const auto& [value, variable, is_assignment] : variables_)
    lines = replace_all(std::move(lines), value, variable);
  return hide(std::move(lines));
}

std::string Secrets::shell_words(const Strings& words) const {
  Strings quoted;
  for (const auto& [index, word] : std::views::enumerate(words)) {
    if (const auto variable = variable_for_word(words, index); !variable.empty() && hide(word) == word) {
      quoted.push_back("\"${" + variable + ":?}\"");
      continue;
    }
    if (hide(word) == word) {
      quoted.push_back(shell_quote(word));
      continue;
    }
    auto text = within_single_quotes(word);
    for (const auto& [value, variable, is_assignment] : variables_)
      text = replace_all(std::move(text), within_single_quotes(value), "'\"" + variable + "\"'");
    quoted.push_back("'" + hide(std::move(text)) + "'");
  }
  return join(quoted, " ");
}

}  // namespace launchmatrix
