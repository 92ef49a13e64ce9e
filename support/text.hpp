#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace launchmatrix {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);

/// The trimmed pieces between separators. Empty text has no pieces; empty pieces are kept.
Strings split(std::string_view text, char separator);
/// The runs of non-blank characters.
Strings split_words(std::string_view text);
std::string join(const Strings& pieces, std::string_view separator);
/// "a, b, c, d and 4 more".
std::string name_a_few(const Strings& names, std::size_t few = 4);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// The whole text as a decimal integer, or nothing.
std::optional<int> parse_int(std::string_view text);

/// With a capital first letter.
std::string sentence(std::string text);

/// "1 rank", "2 ranks".
std::string count_of(std::size_t count, std::string_view noun);

/// The number of insertions, deletions, substitutions and swaps between two words, ignoring case.
std::size_t edit_distance(std::string_view first, std::string_view second);
/// The end of a message about an unknown `word`: the nearest valid spelling, then the choices if they are few.
std::string suggest(std::string_view word, const Strings& choices);

/// Whether `text` is not empty, and has only ASCII letters, digits and `signs`.
bool is_word(std::string_view text, std::string_view signs);

/// `word` as exactly one word of a POSIX shell.
std::string shell_quote(std::string_view word);
std::string shell_join(const Strings& words);

inline bool starts_with_digit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

template <class Range, class Value>
bool has(const Range& range, const Value& value) {
  return std::any_of(std::begin(range), std::end(range), [&](const auto& item) { return item == value; });
}

template <class Map>
Strings keys_of(const Map& map) {
  Strings keys;
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace launchmatrix
