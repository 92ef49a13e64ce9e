#include <utility>

#include "harness/check/shell/names.hpp"
#include "harness/check/shell/shell_expansion.hpp"

namespace launchmatrix {
namespace {

std::optional<int> apply_arithmetic(char symbol, long long left, long long right) {
  if ((symbol == '/' || symbol == '%') && right == 0) return std::nullopt;
  const auto result = symbol == '+'   ? left + right
                      : symbol == '-' ? left - right
                      : symbol == '*' ? left * right
                      : symbol == '/' ? left / right
                                      : left % right;
  return std::in_range<int>(result) ? std::optional(static_cast<int>(result)) : std::nullopt;
}

class ArithmeticReader {
 public:
  ArithmeticReader(std::string_view expression, const ShellVariables& variables)
      : rest_(expression), variables_(variables) {}

  std::optional<int> read() {
    const auto result = chain(true);
    return trim(rest_).empty() ? result : std::nullopt;
  }

 private:
  /// The next character if it is one of `symbols`, else zero.
  char take(std::string_view symbols) {
    rest_ = trim(rest_);
    if (rest_.empty() || !has(symbols, rest_[0])) return 0;
    return std::exchange(rest_, rest_.substr(1))[0];
  }

  /// A sum of products, or a product of factors.
  std::optional<int> chain(bool sum) {
    const auto operand = [&] { return sum ? chain(false) : factor(); };
    auto left = operand();
    while (left) {
      const char symbol = take(sum ? "+-" : "*/%");
      if (symbol == 0) break;
      const auto right = operand();
      left = right ? apply_arithmetic(symbol, *left, *right) : std::nullopt;
    }
    return left;
  }

  std::optional<int> factor() {
    if (take("(") != 0) {
      const auto inner = chain(true);
      return take(")") != 0 ? inner : std::nullopt;
    }
    const auto name = leading_name(rest_);
    const auto token = name.empty() ? rest_.substr(0, rest_.find_first_not_of("0123456789", 1)) : name;
    rest_.remove_prefix(token.size());
    const auto digits = name.empty() ? std::string(token) : variables_.expansion(std::string(name));
    const bool octal = digits.size() > 1 && digits[0] == '0';
    return octal ? std::nullopt : parse_int(digits);
  }

  std::string_view rest_;
  const ShellVariables& variables_;
};

}  // namespace

std::optional<int> shell_arithmetic(std::string_view expression, const ShellVariables& variables) {
  constexpr std::size_t longest = 1000;  // bounds the recursion
  return expression.size() > longest ? std::nullopt : ArithmeticReader(expression, variables).read();
}

}  // namespace launchmatrix
