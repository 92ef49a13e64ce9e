#include "harness/judge/metric_pattern.hpp"

#include <boost/regex.hpp>
#include <charconv>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

/// After this many searches have hit Boost's complexity limit, the pattern is not tried again.
constexpr int max_lines_given_up = 10;
/// Bounds the nesting of a pattern.
constexpr int max_pattern_groups = 100;

/// Rewrites the few forms to which Boost, following Perl, gives another meaning than ECMAScript does.
std::string in_boost_syntax(const std::string& pattern) {
  static const boost::regex differing(R"(\\([<>'`hzAEGHKQRXZ])|\\u([[:xdigit:]]{4})|(\\v)|(\[\^\])|(\[\])|\\.)");
  return boost::regex_replace(pattern, differing, R"((?1$1:(?2\\x{$2}:(?3\\x0b:(?4[\\s\\S]:(?5\(\?!\):$&))))))",
                              boost::format_all);
}

/// Whether the match begins or ends at the comma of "12,5" or "1,250", and so captures only part of a number.
bool cuts_at_comma(std::string_view line, const boost::cmatch& match) {
  const auto comma_at = [&](std::ptrdiff_t at) {
    return at > 0 && at + 1 < std::ssize(line) && line[at] == ',' && starts_with_digit(line.substr(at - 1)) &&
           starts_with_digit(line.substr(at + 1));
  };
  return (match[1].first == match[0].first && comma_at(match[1].first - line.data() - 1)) ||
         (match[1].second == match[0].second && !match.str(1).contains('.') && comma_at(match[1].second - line.data()));
}

/// "GPU 1" or "rank 3", if the line has such a name before `number`.
std::string device_label(std::string_view line, const char* number) {
  static const boost::regex label(R"(\b(?:gpu|device|dev|rank)[ #_\[-]{0,2}\d{1,5}(?![\d.%]))", boost::regex::icase);
  boost::cmatch match;
  return boost::regex_search(line.begin(), number, match, label) ? replace_all(match.str(), "[", " ") : "";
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
  boost::regex expression;
};

MetricPattern::MetricPattern(const std::string& pattern) {
  if (pattern.size() > longest_pattern) throw InputError("the pattern has over {} characters.", longest_pattern);
  if (std::ranges::count(pattern, '(') > max_pattern_groups)
    throw InputError("the pattern has over {} groups.", max_pattern_groups);
  try {
    compiled_ = std::make_shared<Compiled>(
        boost::regex(in_boost_syntax(pattern), boost::regex::ECMAScript | boost::regex::no_mod_m));
  } catch (const std::runtime_error& error) {
    throw InputError("\"{}\" is not a regular expression: {}", pattern, error.what());
  }
  if (compiled_->expression.mark_count() == 0)
    throw InputError("the pattern needs a group in brackets around the number.");
}

std::optional<MetricReading> MetricPattern::read(std::string_view line) {
  if (line.size() > longest_metric_line || lines_given_up_ >= max_lines_given_up) return std::nullopt;
  boost::cmatch match;
  try {
    if (!boost::regex_search(line.begin(), line.end(), match, compiled_->expression)) return std::nullopt;
  } catch (const std::runtime_error&) {  // Boost's own bound on the steps or the memory of a search
    ++lines_given_up_;
    return MetricReading{NAN, "its pattern takes too long; begin it with plain text, and repeat no group"};
  }
  if (match[1].matched && (cuts_at_comma(line, match) || match.str(1).contains(',')))
    return MetricReading{NAN, "it is printed with a comma; set LC_ALL=C for the program"};
  return MetricReading{printed_number(match.str(1)), "", match[1].matched ? device_label(line, match[1].first) : ""};
}

}  // namespace launchmatrix
