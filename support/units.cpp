#include "support/units.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

using Units = std::map<std::string, double>;

/// Takes a number and the unit behind it off the front of `text`.
std::optional<double> take_quantity(std::string_view& text, const Units& units) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  const auto unit_length = std::min(text.find_first_of("0123456789"), text.size());
  const auto unit = units.find(to_lower(trim(text.substr(0, unit_length))));
  text.remove_prefix(unit_length);
  if (unit == units.end()) return std::nullopt;
  return number * unit->second;
}

std::size_t parse_size(std::string_view text) {
  static const Units units{{"", 1},         {"b", 1},       {"k", 0x1p10},  {"kb", 0x1p10},
                           {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20}, {"mib", 0x1p20},
                           {"g", 0x1p30},   {"gb", 0x1p30}, {"gib", 0x1p30}};
  auto rest = text = trim(text);
  const auto bytes = take_quantity(rest, units);
  if (!bytes || !rest.empty() || (text.starts_with('0') && !text.starts_with("0.") && *bytes > 0)) {
    throw InputError("\"{}\" is not a size. Write it as 8B, 64KiB or 1M, and a range as 8B..64MiB.", text);
  }
  if (*bytes < 8 || std::fmod(*bytes, 8) != 0 || *bytes > 0x1p32) {
    throw InputError("the size {} must be a multiple of 8 bytes (one element), from 8B to 4GiB.", text);
  }
  return static_cast<std::size_t>(*bytes);
}

}  // namespace

Sizes parse_sizes(std::string_view text) {
  std::set<std::size_t> sizes;
  for (const auto& item : split(text, ',')) {
    const auto dots = item.find("..");
    const auto first = parse_size(item.substr(0, dots));
    const auto last = dots == std::string::npos ? first : parse_size(item.substr(dots + 2));
    if (last < first) throw InputError("the range {} runs backwards.", item);
    for (auto size = first; size < last; size *= 2) sizes.insert(size);
    sizes.insert(last);
  }
  if (sizes.empty()) throw InputError("no size is given. Write, for example, 8B..64MiB.");
  return {sizes.begin(), sizes.end()};
}

std::string format_size(std::size_t bytes) {
  constexpr std::array names{"B", "KiB", "MiB", "GiB"};
  std::size_t unit = 0;
  for (; unit + 1 < names.size() && bytes != 0 && bytes % 1024 == 0; ++unit) bytes /= 1024;
  return fmt::format("{}{}", bytes, names[unit]);
}

std::string format_sizes(const Sizes& sizes) {
  Strings items;
  for (const auto run : sizes | std::views::chunk_by([](auto one, auto next) { return next == 2 * one; }))
    items.push_back(format_size(run.front()) + (run.size() > 1 ? ".." + format_size(run.back()) : ""));
  return join(items, ",");
}

double parse_duration(std::string_view text) {
  static const Units units{{"", 1},        {"ms", 1e-3},   {"s", 1},        {"sec", 1},     {"second", 1},
                           {"seconds", 1}, {"m", 60},      {"min", 60},     {"minute", 60}, {"minutes", 60},
                           {"h", 3600},    {"hour", 3600}, {"hours", 3600}, {"d", 86400}};
  const auto clock = split(text, ':');
  const auto spelt = clock.size() == 3 ? clock[0] + "h" + clock[1] + "m" + clock[2] + "s" : std::string(trim(text));
  double seconds = 0;
  bool valid = true;
  for (std::string_view rest = spelt; valid && !rest.empty();) {
    const bool ends_in_bare_number = seconds > 0 && parse_int(rest);  // "1h30" could be minutes or seconds
    const auto part = take_quantity(rest, units);
    valid = part && !ends_in_bare_number;
    seconds += part.value_or(0);
  }
  if (!valid || seconds <= 0 || seconds > 365 * 86400.0) {
    throw InputError("\"{}\" is not a duration above zero. Write it as 90s, 5m, 1h30m or 1:30:00.", text);
  }
  return seconds;
}

std::string format_duration(double seconds) {
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  const auto whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string format_figure(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  // From 9.995 on, rounding adds a digit.
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value) / 0.9995))), 0, 6);
  auto text = fmt::format("{:.{}f}", value, decimals);
  for (auto digits = text.size(); decimals == 0 && value > 0 && digits > 3; digits -= 3) text.insert(digits - 3, ",");
  return text;
}

}  // namespace launchmatrix
