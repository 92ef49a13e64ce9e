#include "harness/secret_filter.hpp"

#include <array>
#include <ranges>

namespace launchmatrix {
namespace {

struct StatedSecret {
  std::string name;
  std::string_view value;  ///< within the text, without its quotes
};

/// A program's own arguments, such as max_tokens=8, look the same as variables but for their case.
bool names_a_secret(const std::string& name) {
  const auto lower = to_lower(name);
  const auto ends_it = [&](const char* word) { return lower.ends_with(word); };
  return std::ranges::none_of(name, [](unsigned char letter) { return std::islower(letter); })
             ? looks_secret(name)
             : std::ranges::any_of(std::array{"token", "secret", "password", "passwd", "api_key"}, ends_it);
}

std::string_view value_after(std::string_view text, std::size_t equals) {
  const auto rest = text.substr(equals + 1);
  if (!rest.starts_with('"') && !rest.starts_with('\'')) return rest.substr(0, rest.find_first_of(" \t\n\"',;&|)"));
  // A quote that this line does not close is the end of one, as in echo "KEY=".
  const auto end = rest.find_first_of(std::string{rest[0], '\n'}, 1);
  return rest.substr(1, end != std::string_view::npos && rest[end] == rest[0] ? end - 1 : 0);
}

/// Each NAME=VALUE of `text` that is a secret, in order. An option such as --key=1 is no variable.
std::vector<StatedSecret> stated_secrets(std::string_view text) {
  std::vector<StatedSecret> found;
  for (auto equals = text.find('='); equals != std::string_view::npos; equals = text.find('=', equals + 1)) {
    auto start = equals;
    while (start > 0 && is_word(text.substr(start - 1, 1), "_-")) --start;
    if (text[start] == '-') continue;
    const std::string name(text.substr(start, equals - start));
    if (!names_a_secret(name)) continue;
    const auto value = value_after(text, equals);
    // Another variable's name, or the placeholder of a message.
    if (value.starts_with('$') || value.starts_with("\"$") || value.starts_with("VALUE")) continue;
    const auto assignment = name + "=" + std::string(value);
    if (Secrets(Environment{{name, std::string(value)}}).hide(assignment) == assignment) continue;
    found.push_back({name, value});
    equals = value.end() - text.begin() - 1;
  }
  return found;
}

}  // namespace

void SecretFilter::add(const Environment& variables) {
  known_.add(variables);
  // As they read within a quoted word.
  for (const auto& [name, value] : variables) {
    if (has(value, '\'')) known_.add({{name, replace_all(value, "'", R"('\'')")}});
  }
}

void SecretFilter::add_stated(const std::string& text) {
  for (const auto& [name, value] : stated_secrets(text)) add({{name, std::string(value)}});
  add({{"URLS", text}});
}

std::string SecretFilter::hide(std::string text) const {
  text = known_.hide(std::move(text));
  if (const auto stated = stated_secrets(text); !stated.empty()) {
    auto shown = text;
    for (const auto& [name, value] : stated | std::views::reverse)
      shown.replace(value.data() - text.data(), value.size(), hidden_mark);
    text = std::move(shown);
  }
  return contains(text, "://") ? Secrets(Environment{{"URLS", text}}).hide(text) : std::move(text);
}

Secrets command_secrets(Secrets known, const Strings& words) {
  for (const auto& word : words) {
    // Without those that are known, whose values may go on past a comma or a blank.
    const auto rest = known.hide(word);
    for (const auto& [name, stated] : stated_secrets(rest)) {
      if (stated == hidden_mark) continue;
      known.add({{name, word.starts_with(name + "=") ? word.substr(name.size() + 1) : std::string(stated)}});
    }
  }
  return known;
}

}  // namespace launchmatrix
