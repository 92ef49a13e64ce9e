#include "harness/diagnosis/log_match.hpp"

#include <fmt/format.h>

#include <utility>

#include "results/reports/printable.hpp"

namespace launchmatrix {
namespace {

/// Merges ranges without expanding them, since a log can hold any number. Empty if none is well formed.
std::string describe_ranks(const LogMatch::Names& lists) {
  std::set<std::pair<int, int>> ranges;
  for (const auto& list : lists) {
    for (const auto& range : split(list, ',')) {
      const auto dash = range.find('-');
      const auto first = parse_int(range.substr(0, dash));
      const auto last = dash == std::string::npos ? first : parse_int(range.substr(dash + 1));
      if (first && last && *first <= *last) ranges.emplace(*first, *last);
    }
  }
  constexpr std::size_t max_listed = 32;
  Strings merged;
  auto next = ranges.begin();
  while (next != ranges.end() && merged.size() < max_listed) {
    auto [first, last] = *next;
    for (++next; next != ranges.end() && next->first - 1 <= last; ++next) last = std::max(last, next->second);
    merged.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  if (merged.empty()) return "";
  const auto text = join(merged, ",");
  return (parse_int(text) ? "rank " : "ranks ") + text + (next == ranges.end() ? "" : " and more");
}

}  // namespace

std::string quote_line(std::string_view line, std::size_t position) {
  constexpr std::size_t longest = 300;
  constexpr std::size_t kept_before = 200;
  const std::size_t start = line.size() > longest && position > kept_before ? position - kept_before : 0;
  const auto quote = one_line(line.substr(start, longest));
  return fmt::format("{}{}{}", start > 0 ? "..." : "", trim(quote), start + longest < line.size() ? "..." : "");
}

std::string describe(const LogMatch& match) {
  Strings origins;
  const Strings hosts(match.hosts.begin(), match.hosts.end());
  if (!hosts.empty()) origins.push_back((hosts.size() == 1 ? "host " : "hosts ") + name_a_few(hosts, 16));
  if (auto ranks = describe_ranks(match.rank_lists); !ranks.empty()) origins.push_back(std::move(ranks));
  if (!origins.empty() && !match.origins_complete) origins.emplace_back("perhaps others");

  Strings details;
  if (match.count > 1) details.push_back(fmt::format("{} such lines", match.count));
  append(details, origins);
  const auto text = fmt::format("line {}: \"{}\"", match.first_line, match.quote);
  return details.empty() ? text : fmt::format("{} ({})", text, join(details, "; "));
}

}  // namespace launchmatrix
