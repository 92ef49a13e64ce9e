#include "harness/diagnosis/term_matcher.hpp"

#include <limits>
#include <queue>
#include <stdexcept>

namespace launchmatrix {
namespace {

constexpr std::uint8_t gap_symbol = 0;
constexpr std::uint8_t line_end_symbol = 1;
constexpr std::uint8_t first_digit_symbol = 28;

constexpr auto byte_symbols = [] {
  std::array<std::uint8_t, 256> symbols{};
  symbols['\n'] = symbols['\r'] = line_end_symbol;
  for (int i = 0; i < 26; ++i) symbols['a' + i] = symbols['A' + i] = 2 + i;
  for (int i = 0; i < 10; ++i) symbols['0' + i] = first_digit_symbol + i;
  return symbols;
}();

std::uint8_t symbol_of(char byte) { return byte_symbols[static_cast<unsigned char>(byte)]; }
bool is_digit_symbol(char byte) { return symbol_of(byte) >= first_digit_symbol; }

/// Whether the byte at `at` is the point of a decimal number, so that "error 2" does not match "error 2.5".
bool is_decimal_point(std::string_view text, std::size_t at) {
  return text[at] == '.' && at > 0 && at + 1 < text.size() && is_digit_symbol(text[at - 1]) &&
         is_digit_symbol(text[at + 1]);
}

/// The texts that may adjoin a term that begins or ends with `mark`.
Strings term_boundaries(char mark) {
  if (mark == '<' || mark == '>') return {" ", "\n"};
  if (mark == '^') return {"\n"};
  if (mark == '$') return {"\n", " \n"};
  return {""};
}

/// Every spelling of `term`: its words between each pair of boundaries that it allows.
Strings spellings_of_term(std::string term) {
  const auto starts = term_boundaries(term.at(0));
  const auto ends = term_boundaries(is_digit_symbol(term.back()) ? '>' : term.back());
  std::ranges::replace_if(term, [](char byte) { return symbol_of(byte) == gap_symbol; }, ' ');
  const auto words = join(split_words(term), " ");

  Strings spellings;
  for (const auto& start : starts) {
    for (const auto& end : ends) spellings.push_back(start + words + end);
  }
  return spellings;
}

}  // namespace

TermMatcher::TermMatcher(const Strings& terms) : next_(1), ending_(1) {
  for (std::size_t term = 0; term < terms.size(); ++term) {
    for (const auto& spelling : spellings_of_term(terms[term])) add(spelling, term);
  }
  link_failures();
}

void TermMatcher::add(std::string_view spelling, std::size_t term) {
  State state = 0;
  for (const char byte : spelling) {
    if (next_[state][symbol_of(byte)] == 0) {
      if (next_.size() > std::numeric_limits<State>::max()) throw std::logic_error("too many terms to match");
      next_[state][symbol_of(byte)] = static_cast<State>(next_.size());
      next_.emplace_back();
      ending_.emplace_back();
    }
    state = next_[state][symbol_of(byte)];
  }
  ending_[state].push_back(term);
}

void TermMatcher::link_failures() {
  struct Visit {
    State state;
    State fallback;
  };
  std::vector<State> after_gap;
  for (std::queue<Visit> queue({{0, 0}}); !queue.empty(); queue.pop()) {
    const auto [state, fallback] = queue.front();
    for (std::size_t symbol = 0; symbol < symbol_count; ++symbol) {
      const State otherwise = state == 0 ? 0 : next_[fallback][symbol];
      State& child = next_[state][symbol];
      if (child == 0) {
        child = otherwise;
        continue;
      }
      append(ending_[child], ending_[otherwise]);
      if (symbol == gap_symbol) after_gap.push_back(child);
      queue.push({child, otherwise});
    }
  }
  for (const State state : after_gap) next_[state][gap_symbol] = state;
}

std::vector<TermMatcher::Hit> TermMatcher::find(std::string_view text) const {
  std::vector<Hit> hits;
  State state = next_[0][line_end_symbol];
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    state = next_[state][symbol_of(text[at])];
    if (!ending_[state].empty() && !is_decimal_point(text, at)) hits.push_back({at, state});
  }
  return hits;
}

}  // namespace launchmatrix
