#include "support/text.hpp"

#include <fmt/ranges.h>

#include <cctype>
#include <charconv>
#include <numeric>

namespace launchmatrix {
namespace {
constexpr std::string_view blanks = " \t\r\n";
}

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

Strings split(std::string_view text, char separator) {
  Strings pieces;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const auto end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

Strings split_words(std::string_view text) {
  Strings words;
  for (auto start = text.find_first_not_of(blanks); start != std::string_view::npos;) {
    const auto end = text.find_first_of(blanks, start);
    words.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(blanks, end);
  }
  return words;
}

std::string join(const Strings& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::string name_a_few(const Strings& names, std::size_t few) {
  if (names.size() <= few) return join(names, ", ");
  return join({names.begin(), names.begin() + static_cast<std::ptrdiff_t>(few)}, ", ") + " and " +
         std::to_string(names.size() - few) + " more";
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  std::string replaced;
  std::size_t copied = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, copied)) {
    replaced.append(text, copied, at - copied).append(to);
    copied = at + from.size();
  }
  return copied == 0 ? std::move(text) : std::move(replaced.append(text, copied));
}

std::optional<int> parse_int(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string sentence(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

std::size_t edit_distance(std::string_view first, std::string_view second) {
  const auto from = to_lower(first);
  const auto to = to_lower(second);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  auto above = row;
  auto two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

std::string suggest(std::string_view word, const Strings& choices) {
  if (choices.empty()) return "None is defined.";
  word = word.substr(0, 100);  // the time to compare grows with it
  const auto& nearest =
      *std::ranges::min_element(choices, {}, [&](const std::string& choice) { return edit_distance(word, choice); });
  const auto question = fmt::format("Did you mean \"{}\"?", nearest);
  constexpr std::size_t max_listed_choices = 20;  // keeps the message short
  const bool list_them = choices.size() > 1 && choices.size() <= max_listed_choices;
  return list_them ? fmt::format("{} The choices are {}.", question, join(choices, ", ")) : question;
}

bool is_word(std::string_view text, std::string_view signs) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
           has(signs, letter);
  });
}

std::string shell_quote(std::string_view word) {
  if (is_word(word, "/-=,._:+@%")) return std::string(word);
  return "'" + replace_all(std::string(word), "'", R"('\'')") + "'";
}

std::string shell_join(const Strings& words) {
  std::string line;
  for (const auto& word : words) line.append(line.empty() ? "" : " ").append(shell_quote(word));
  return line;
}

}  // namespace launchmatrix
