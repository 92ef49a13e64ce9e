#include <array>

#include "support/secrets.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

/// The words of a name, in lower case. Punctuation and the capitals of camelCase separate words.
Strings words_of_name(std::string_view name) {
  std::string spaced;
  for (const unsigned char letter : name) {
    if (std::isupper(letter) != 0 && !spaced.empty() && std::islower(static_cast<unsigned char>(spaced.back())) != 0)
      spaced += ' ';
    spaced += std::isalpha(letter) != 0 ? static_cast<char>(letter) : ' ';
  }
  return split_words(to_lower(spaced));
}

/// These are secrets wherever they stand, also at the end of a compound such as PGPASSWORD.
bool is_secret_word(std::string_view word) {
  constexpr std::array endings{"token",      "secret",      "secrets", "password",  "passwd",    "passphrase",
                               "credential", "credentials", "apikey",  "accesskey", "secretkey", "privatekey",
                               "licensekey", "authkey",     "webhook", "jwt",       "sshpass"};
  return std::ranges::any_of(endings, [&](const char* ending) { return word.ends_with(ending); });
}

}  // namespace

bool looks_secret(std::string_view name) {
  constexpr std::array short_words{"key", "keys", "auth", "authorization", "pass", "pat", "cookie", "precondition"};
  const auto words = words_of_name(name);
  return std::ranges::any_of(words, [&](const std::string& word) {
    // PWD by itself is the current folder.
    return is_secret_word(word) || has(short_words, word) || (word == "pwd" && &word != &words.front());
  });
}

bool option_looks_secret(std::string_view name, std::string_view value) {
  constexpr std::size_t shortest_plain_key = 16;
  constexpr std::array key_kinds{"api", "access", "secret", "private", "license", "auth"};
  // The special tokens of language models, and negated flags.
  constexpr std::array harmless_kinds{"bos", "eos", "pad", "unk", "sep", "cls", "mask", "max", "no"};
  auto words = words_of_name(name);
  if (words.size() > 1 && words.back() == "url") words.pop_back();
  if (words.empty()) return false;
  const auto kind = words.size() > 1 ? words[words.size() - 2] : "";
  if (words.back() == "key") return has(key_kinds, kind) || value.size() >= shortest_plain_key;
  if (words.back() == "auth") return value.contains(':') || value.size() >= shortest_plain_key;
  return (is_secret_word(words.back()) || (!kind.empty() && has(std::array{"pass", "pwd"}, words.back()))) &&
         !has(harmless_kinds, kind);
}

std::string variable_for_option(std::string_view name) {
  auto variable = join(words_of_name(name), "_");
  std::ranges::transform(variable, variable.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return variable;
}

}  // namespace launchmatrix
