#include "harness/secret_filter.hpp"

#include <ranges>

namespace launchmatrix {
namespace {

struct StatedSecret {
  std::string name;
  std::string_view value;  ///< within the text, without its quotes
};

bool hides_anything(const Secrets& secrets, const std::string& text) { return secrets.hide(text) != text; }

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
    if (!looks_secret(name)) continue;
    const auto value = value_after(text, equals);
    // Another variable's name, or the placeholder of a message.
    if (value.starts_with('$') || value.starts_with("\"$") || value.starts_with("VALUE")) continue;
    if (!hides_anything(Secrets(Environment{{name, std::string(value)}}), name + "=" + std::string(value))) continue;
    found.push_back({name, value});
    equals = value.end() - text.begin() - 1;
  }
  return found;
}

}  // namespace

void SecretFilter::add(const Environment& variables) {
  for (const auto& [name, plain] : variables) {
    // The second is how it reads within a quoted word.
    for (const auto& value : {plain, replace_all(plain, "'", R"('\'')")}) {
      const auto assignment = name + "=" + value;
      if (const Secrets secrets(Environment{{name, value}}); hides_anything(secrets, assignment))
        known_.try_emplace({value.size(), assignment}, secrets);
    }
  }
}

void SecretFilter::add_stated(const std::string& text) {
  for (const auto& [name, value] : stated_secrets(text)) add({{name, std::string(value)}});
  add({{"URLS", text}});
}

std::string SecretFilter::hide(std::string text) const {
  for (const auto& [key, secrets] : known_) text = secrets.hide(std::move(text));
  if (const auto stated = stated_secrets(text); !stated.empty()) {
    auto shown = text;
    for (const auto& [name, value] : stated | std::views::reverse)
      shown.replace(value.data() - text.data(), value.size(), "[hidden]");
    text = std::move(shown);
  }
  return contains(text, "://") ? Secrets(Environment{{"URLS", text}}).hide(text) : std::move(text);
}

Secrets command_secrets(Environment variables, const Strings& words) {
  for (const auto& word : words) {
    for (const auto& [name, stated] : stated_secrets(word)) {
      // A short value cannot be taken from its variable, so hiding it would break the command.
      if (const std::string value(stated); hides_anything(Secrets(Environment{{name, value}}), value))
        variables[name] = value;
    }
  }
  return Secrets(variables);
}

}  // namespace launchmatrix
