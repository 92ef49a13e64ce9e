#include "harness/verdict/metric_pattern.hpp"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <regex>

#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

constexpr double longest_pattern = 2000;

/// The length of `pattern` with the counts of its groups multiplied out, as std::regex does it, or somewhat more.
double written_out_length(const std::string& pattern) {
  auto length = static_cast<double>(pattern.size());
  for (auto at = pattern.find('{', 1); at != std::string::npos; at = pattern.find('{', at + 1)) {
    if (!has(std::string_view(")}*+?"), pattern[at - 1])) continue;
    int most = 1;
    for (const auto& count : split(pattern.substr(at + 1, pattern.find('}', at) - at - 1), ','))
      most = std::max(most, parse_int(count).value_or(1));
    length *= most;
  }
  return length;
}

/// std::regex recurses for each character and backtracks without bound, and has no limit of its own for either.
class SearchBudget {
 public:
  struct Spent {};

  void take_step() {
    if (++steps_ > 20'000'000 || top_ - stack_position() > std::intptr_t{1} << 20) throw Spent();
  }

 private:
  static std::intptr_t stack_position() { return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0)); }

  std::intptr_t top_ = stack_position();
  long steps_ = 0;
};

/// A place in a line. A search compares places at every step, which is where the budget can end it.
struct BudgetedPlace : std::iterator_traits<const char*> {
  using iterator_category = std::bidirectional_iterator_tag;

  const char* at = nullptr;
  SearchBudget* budget = nullptr;

  const char& operator*() const { return *at; }
  BudgetedPlace& operator++() { return ++at, *this; }
  BudgetedPlace& operator--() { return --at, *this; }
  BudgetedPlace operator++(int) { return {{}, at++, budget}; }
  BudgetedPlace operator--(int) { return {{}, at--, budget}; }
  bool operator==(const BudgetedPlace& other) const {
    if (budget != nullptr) budget->take_step();
    return at == other.at;
  }
};

/// Whether the match begins or ends at the comma of "12,5" or "1,250", and so takes a part for the whole.
bool cuts_at_comma(std::string_view line, const std::match_results<BudgetedPlace>& match) {
  const auto comma_at = [&](std::ptrdiff_t at) {
    return at > 0 && at + 1 < std::ssize(line) && line[at] == ',' && starts_with_digit(line.substr(at - 1)) &&
           starts_with_digit(line.substr(at + 1));
  };
  return (match[1].first.at == match[0].first.at && comma_at(match[1].first.at - line.data() - 1)) ||
         (match[1].second.at == match[0].second.at && !has(match.str(1), '.') &&
          comma_at(match[1].second.at - line.data()));
}

double printed_number(std::string_view text) {
  // Fortran writes exponents with D.
  const auto number = replace_all(to_lower(trim(text)), "d", "e");
  const char* end = number.data() + number.size();
  double value = NAN;
  return std::from_chars(number.data() + (number.starts_with('+') ? 1 : 0), end, value).ptr == end ? value : NAN;
}

}  // namespace

struct MetricPattern::Compiled {
  std::regex expression;
};

MetricPattern::MetricPattern(const std::string& pattern) {
  if (written_out_length(pattern) > longest_pattern)
    throw InputError("the pattern, with its repeated groups written out, has over {} characters.", longest_pattern);
  if (std::ranges::count(pattern, '(') > 100) throw InputError("the pattern has over 100 groups.");
  try {
    compiled_ = std::make_shared<Compiled>(Compiled{std::regex(pattern)});
  } catch (const std::regex_error& error) {
    throw InputError("\"{}\" is not a regular expression: {}", pattern, error.what());
  }
  if (compiled_->expression.mark_count() == 0)
    throw InputError("the pattern needs a group in brackets around the number.");
}

std::optional<MetricReading> MetricPattern::read(std::string_view line) {
  constexpr int most_lines_given_up = 10;
  if (line.size() > longest_metric_line || lines_given_up_ >= most_lines_given_up) return std::nullopt;
  SearchBudget budget;
  std::match_results<BudgetedPlace> match;
  try {
    if (!std::regex_search(BudgetedPlace{{}, line.begin(), &budget}, BudgetedPlace{{}, line.end(), &budget}, match,
                           compiled_->expression)) {
      return std::nullopt;
    }
    if (match[1].matched && (cuts_at_comma(line, match) || has(match.str(1), ',')))
      return MetricReading{NAN, "it is printed with a comma; set LC_ALL=C for the program"};
    return MetricReading{printed_number(match.str(1)), ""};
  } catch (const SearchBudget::Spent&) {
    if (++lines_given_up_ < most_lines_given_up) return std::nullopt;
    return MetricReading{NAN, "its pattern takes too long; begin it with plain text, and repeat no group"};
  }
}

}  // namespace launchmatrix
