#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

#include "support/text.hpp"

namespace launchmatrix {

/// Whether `word` is one of the blank-separated words of `list`.
inline bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || word.contains(" ")) return false;
  for (auto at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const auto end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

inline bool is_any_of(char letter, std::string_view letters) { return letters.contains(letter); }

/// What follows the last slash.
inline std::string_view command_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

inline bool is_shell_script_name(std::string_view path) {
  return path.contains(".") && is_among(path.substr(path.rfind('.') + 1), "sh bash csh zsh");
}

/// The variable name that `text` starts with; empty if there is none.
inline std::string_view leading_name(std::string_view text) {
  if (starts_with_digit(text)) return {};
  const auto end =
      std::ranges::find_if(text, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_'; });
  return {text.begin(), end};
}

inline bool is_variable_name(std::string_view text) { return !text.empty() && leading_name(text) == text; }

/// Whether `word` has the form NAME=VALUE.
inline bool is_assignment(std::string_view word) {
  return word.contains("=") && is_variable_name(word.substr(0, word.find('=')));
}

}  // namespace launchmatrix
