#include "results/sweep/host_ranges.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

namespace launchmatrix {
namespace {

/// Numbers as they are written, by their length and value.
using Numerals = std::set<std::pair<std::size_t, std::string>>;

std::string numeral_ranges(const Numerals& numerals) {
  Strings ranges;
  for (auto at = numerals.begin(); at != numerals.end();) {
    const auto& first = at->second;
    auto last = first;
    const auto next = [&] { return fmt::format("{:0{}}", parse_int(last).value_or(0) + 1, first.size()); };
    for (++at; at != numerals.end() && at->second == next(); ++at) last = at->second;
    ranges.push_back(first == last ? first : first + "-" + last);
  }
  return join(ranges, ",");
}

}  // namespace

std::string format_host_list(const Strings& hosts) {
  constexpr std::size_t most_digits = 9;
  std::map<std::pair<std::string, bool>, Numerals> by_stem;
  for (const auto& host : hosts) {
    auto stem = host.find_last_not_of("0123456789") + 1;
    if (host.size() - stem > most_digits) stem = host.size();
    by_stem[{host.substr(0, stem), stem < host.size()}].emplace(host.size() - stem, host.substr(stem));
  }
  Strings lists;
  for (const auto& [stem, numerals] : by_stem) {
    lists.push_back(stem.first +
                    (numerals.size() == 1 ? numerals.begin()->second : "[" + numeral_ranges(numerals) + "]"));
  }
  return join(lists, ",");
}

}  // namespace launchmatrix
