#include "results/reports/printable.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace launchmatrix {
namespace {

constexpr char32_t not_a_character = 0xffff;

/// The first character of `text`, and its length in bytes.
std::pair<char32_t, std::size_t> first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, 1};
  if (length == 1 || length > 4 || length > text.size()) return {not_a_character, 1};
  char32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0U) != 0x80) return {not_a_character, 1};
    code = code << 6U | (byte & 0x3fU);
  }
  const bool is_shortest = code >= std::array<char32_t, 3>{0x80, 0x800, 0x10000}.at(length - 2);
  return {is_shortest ? code : not_a_character, length};
}

bool is_unprintable(char32_t code) {
  // Controls, line separators and overrides of direction, isolates, surrogates, and what is no character.
  constexpr std::array<std::pair<char32_t, char32_t>, 6> ranges{
      {{0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {0xd800, 0xdfff}, {0xfffe, 0xffff}, {0x110000, 0x1fffff}}};
  return code >= 0x7f &&
         std::ranges::any_of(ranges, [&](const auto& range) { return range.first <= code && code <= range.second; });
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (code < ' ' && code != '\n' && code != '\t') {
      shown.append("\xe2\x90").push_back(static_cast<char>(0x80 + code));
    } else {
      shown += is_unprintable(code) ? "\xef\xbf\xbd" : text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return shown;
}

std::string one_line(std::string_view text) {
  auto line = printable(text);
  std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return line;
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"') {
      escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : "&quot;";
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

}  // namespace launchmatrix
