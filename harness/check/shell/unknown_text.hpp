#pragma once

#include <string>
#include <string_view>

namespace launchmatrix {

// A part of a word that only the running job could know stays in the word, between these two bytes.
inline constexpr char unknown_begin = '\x01';
inline constexpr char unknown_end = '\x02';

/// A count that was stated, but whose value is unknown.
inline constexpr int unknown_count = -1;

/// The stand-in for whatever `source`, such as "$(nproc)", would give.
inline std::string unknown_text(std::string_view source) { return unknown_begin + std::string(source) + unknown_end; }

inline bool is_known(std::string_view text) { return !text.contains(unknown_begin); }

/// The source of the first unknown part. `text` must have one.
inline std::string first_unknown(std::string_view text) {
  text.remove_prefix(text.find(unknown_begin) + 1);
  return std::string(text.substr(0, text.find(unknown_end)));
}

/// `text` with each unknown part shown as its source.
inline std::string as_written(std::string text) {
  std::erase_if(text, [](char letter) { return letter == unknown_begin || letter == unknown_end; });
  return text;
}

}  // namespace launchmatrix
