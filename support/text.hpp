#pragma once

#include <algorithm>
#include <functional>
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

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

/// Views of the lines of `text`, without their line feeds and otherwise as they are. The last may lack its own.
inline std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1)
    lines.push_back(text.substr(start, text.find('\n', start) - start));
  return lines;
}

/// Rows as left-aligned columns, each line behind `indent`.
std::string format_table(const std::vector<Strings>& rows, std::string_view indent = "");

/// `text` broken between words into lines of at most 110 columns, each behind `indent`.
std::string wrap_text(std::string_view text, std::string_view indent);

/// What `project` gives for each item of `range`.
template <class List = Strings>
List list_of(auto&& range, const auto& project) {
  List list;
  for (auto&& item : range) list.insert(list.end(), typename List::value_type(std::invoke(project, item)));
  return list;
}

Strings keys_of(const auto& map) {
  return list_of(map, [](const auto& entry) { return entry.first; });
}

}  // namespace launchmatrix
