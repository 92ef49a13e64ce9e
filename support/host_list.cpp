#include "support/host_list.hpp"

#include <map>
#include <set>

#include "support/error.hpp"
#include "support/files.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t max_hosts = 1'000'000;

/// "08-10,12" as the numbers that it stands for, with their zeros.
Strings expand_ranges(std::string_view ranges, std::string_view list) {
  Strings numbers;
  for (const auto& range : split(ranges, ',')) {
    const auto ends = split(range, '-');
    const auto first = ends.empty() ? -1 : parse_int(ends.front()).value_or(-1);
    const auto last = ends.empty() ? -1 : parse_int(ends.back()).value_or(-1);
    if (first < 0 || last < first || ends.size() > 2 || numbers.size() + (last - first) > max_hosts) {
      throw InputError("\"{}\" in the host list {} is not a range of numbers.", range, list);
    }
    for (long number = first; number <= last; ++number)
      numbers.push_back(fmt::format("{:0{}}", number, ends.front().size()));
  }
  return numbers;
}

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

Strings expand_host_list(std::string_view list) {
  Strings hosts;
  Strings stems{""};
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at == list.size() || list[at] == ',') {
      if (!stems.front().empty()) append(hosts, stems);
      stems = {""};
    } else if (list[at] == '[') {
      const auto close = list.find(']', at);
      if (close == std::string_view::npos || close == at + 1)
        throw InputError("the host list {} has an open or empty bracket.", list);
      const auto numbers = expand_ranges(list.substr(at + 1, close - at - 1), list);
      if (hosts.size() + stems.size() * numbers.size() > max_hosts)
        throw InputError("the host list {} is too long.", list);
      Strings longer;
      for (const auto& stem : stems) {
        for (const auto& number : numbers) longer.push_back(stem + number);
      }
      stems = std::move(longer);
      at = close;
    } else {
      for (auto& stem : stems) stem += list[at];
    }
  }
  return hosts;
}

Strings hosts_in_file(std::string_view text) {
  Strings hosts;
  std::set<std::string> seen;
  for (const auto& line : split(text, '\n')) {
    for (const auto& word : split_words(line.substr(0, line.find('#')))) {
      if (has(word, '@')) break;                        // Grid Engine's queue, and what follows it
      if (has(word, '=') || parse_int(word)) continue;  // slots=4, or LSF's count
      for (const auto& entry : expand_host_list(word)) {
        const auto host = entry.substr(0, entry.find(':'));
        if (host.starts_with('-') || !is_word(host, "-_.")) {
          throw InputError("\"{}\" is not a host name.", entry);
        }
        if (seen.insert(to_lower(host)).second) hosts.push_back(host);
      }
    }
  }
  return hosts;
}

Strings hosts_in_option(const std::string& value) {
  return hosts_in_file(has(value, '/') ? read_text_file(value) : value);
}

std::string format_host_list(const Strings& hosts) {
  constexpr std::size_t max_digits = 9;
  std::map<std::pair<std::string, bool>, Numerals> by_stem;
  for (const auto& host : hosts) {
    auto stem = host.find_last_not_of("0123456789") + 1;
    if (host.size() - stem > max_digits) stem = host.size();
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
