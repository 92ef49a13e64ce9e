#include "support/secrets.hpp"

#include <unistd.h>

#include <array>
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

/// Such as SSH_AUTH_SOCK's value, which says only where a secret is.
bool names_a_file(const std::string& value) { return value.starts_with('/') && ::access(value.c_str(), F_OK) == 0; }

std::string within_single_quotes(const std::string& text) { return replace_all(text, "'", R"('\'')"); }

}  // namespace

bool looks_secret(const std::string& name) {
  auto words = "_" + to_lower(name) + "_";
  // InfiniBand's partition and queue keys select a network.
  for (const char* harmless : {"_pkey_", "_qkey_", "_author_"}) words = replace_all(words, harmless, "_");
  return std::ranges::any_of(std::array{"token", "secret", "passw", "passphrase", "_pass_", "_pat_", "jwt",
                                        "credential", "auth", "key", "cookie", "precondition"},
                             [&](const char* word) { return contains(words, word); });
}

void Secrets::insert(std::vector<Replacement>& list, Replacement replacement) {
  if (has(list, replacement)) return;
  const auto rank = [](const Replacement& each) { return std::pair(!each.is_assignment, each.text.size()); };
  const auto place = std::ranges::upper_bound(list, rank(replacement), std::greater(), rank);
  list.insert(place, std::move(replacement));
}

void Secrets::add(const Environment& environment) {
  for (const auto& [name, value] : environment) {
    auto parts = credentials_in(value);
    const bool is_secret = looks_secret(name) && !value.empty() && !names_a_file(value);
    if (!is_secret && parts.empty()) continue;
    const auto reference = "${" + name + ":?}";
    if (value.size() >= shortest_secret) {
      insert(variables_, {value, reference});
    } else {
      insert(variables_, {name + "=" + value, name + "=" + reference, true});
      insert(hidden_, {name + "=" + value, name + "=" + hidden_mark, true});
    }
    for (const auto& part : parts) {
      if (part.size() < shortest_secret && has(part, ':'))
        insert(hidden_, {part + "@", hidden_mark + std::string("@")});
    }
    // Line by line, since a launcher may put a label in front of each.
    if (is_secret) append(parts, split(value, '\n'));
    for (auto& part : parts) {
      if (part.size() >= shortest_secret) insert(hidden_, {std::move(part), hidden_mark});
    }
  }
}

std::string Secrets::hide(std::string text) const {
  for (const auto& [secret, by, is_assignment] : hidden_) text = replace_all(std::move(text), secret, by);
  return text;
}

Strings Secrets::hide_each(Strings words) const {
  for (auto& word : words) word = hide(std::move(word));
  return words;
}

std::size_t Secrets::undecided_length(std::string_view text) const {
  std::size_t longest = 0;
  for (const auto& [secret, by, is_assignment] : hidden_) {
    for (auto length = std::min(text.size(), secret.size()); length > longest; --length) {
      if (secret.starts_with(text.substr(text.size() - length))) longest = length;
    }
  }
  // Nor may the cut go through a whole secret whose end is another's start.
  for (bool moved = longest > 0; std::exchange(moved, false);) {
    for (const auto& [secret, by, is_assignment] : hidden_) {
      const auto cut = text.size() - longest;
      if (const auto at = text.find(secret, cut - std::min(cut, secret.size() - 1)); at < cut) {
        longest = text.size() - at;
        moved = true;
      }
    }
  }
  return longest;
}

std::string Secrets::shell_lines(std::string lines) const {
  for (const auto& [value, variable, is_assignment] : variables_)
    lines = replace_all(std::move(lines), value, variable);
  return hide(std::move(lines));
}

std::string Secrets::shell_words(const Strings& words) const {
  Strings quoted;
  for (const auto& word : words) {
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
