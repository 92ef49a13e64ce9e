#include <gtest/gtest.h>

#include <random>

#include "tests/fuzz/targets.hpp"

namespace launchmatrix {
namespace {

/// Mostly changes whole words, since a changed byte seldom gets past a parser's syntax.
std::string mutated(std::string text, std::mt19937& random) {
  static const Strings odd_words{"",
                                 "0",
                                 "-1",
                                 "2147483647",
                                 "99999999999999999999",
                                 "1e308",
                                 "0.5",
                                 "nan",
                                 "null",
                                 "true",
                                 "[]",
                                 "{}",
                                 "\"\"",
                                 "\xff",
                                 "\n",
                                 "$(",
                                 "'",
                                 ",",
                                 "*a",
                                 "fail",
                                 "\\",
                                 std::string(1, '\0')};
  const auto word_at = [&](std::size_t start) {
    const auto in_word = [&](std::size_t at) { return at < text.size() && is_word(text.substr(at, 1), "_."); };
    auto end = std::min(start + 1, text.size());
    while (in_word(start) && in_word(end)) ++end;
    while (in_word(start) && start > 0 && in_word(start - 1)) --start;
    return std::pair(start, end - start);
  };
  for (auto changes = 1 + random() % 2; changes > 0 && !text.empty(); --changes) {
    const auto [start, length] = word_at(random() % text.size());
    const auto [other, other_length] = word_at(random() % text.size());
    switch (random() % 8) {
      case 0:
        text[start] = static_cast<char>(random());
        break;
      case 1:
        text.erase(start, random() % 40);
        break;
      case 2:
        text.insert(start, text.substr(other, random() % 40));
        break;
      case 3:
      case 4:
        text.replace(start, length, text.substr(other, other_length));
        break;
      default:
        text.replace(start, length, odd_words[random() % odd_words.size()]);
    }
  }
  return text;
}

class MutatedInput : public testing::TestWithParam<std::size_t> {};

TEST_P(MutatedInput, IsReadOrRefusedWithAMessage) {
  const FuzzTarget& target = fuzz_targets()[GetParam()];
  for (const auto& seed : target.seeds) ASSERT_NO_THROW(target.read(seed)) << seed;
  std::mt19937 random(7);
  int accepted = 0;
  for (int i = 0; i < target.mutations; ++i) {
    const auto input = mutated(target.seeds[i % target.seeds.size()], random);
    ASSERT_NO_THROW(accepted += target.accepts(input) ? 1 : 0) << testing::PrintToString(input);
  }
  EXPECT_GT(accepted, 0) << "no mutation got past the syntax";
}

INSTANTIATE_TEST_SUITE_P(Parsers, MutatedInput, testing::Range(std::size_t{0}, fuzz_targets().size()),
                         [](const auto& each) { return fuzz_targets()[each.param].name; });

}  // namespace
}  // namespace launchmatrix
