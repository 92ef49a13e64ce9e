#include "harness/diagnosis/sighting.hpp"

#include <fmt/format.h>

#include <utility>

#include "results/reports/printable.hpp"

namespace launchmatrix {
namespace {

std::string describe_sighted_hosts(const Sighting::Names& hosts) {
  constexpr std::size_t most_named = 16;
  const Strings named(hosts.begin(), std::next(hosts.begin(), std::min(hosts.size(), most_named)));
  auto text = (hosts.size() == 1 ? "host " : "hosts ") + join(named, ", ");
  if (hosts.size() > most_named) text += fmt::format(" and {} more", hosts.size() - most_named);
  return text;
}

/// Merges ranges without expanding them, since a log can hold any number. Empty if none is well formed.
std::string describe_sighted_ranks(const Sighting::Names& lists) {
  std::set<std::pair<int, int>> ranges;
  for (const auto& list : lists) {
    for (const auto& range : split(list, ',')) {
      const auto dash = range.find('-');
      const auto first = parse_int(range.substr(0, dash));
      const auto last = dash == std::string::npos ? first : parse_int(range.substr(dash + 1));
      if (first && last && *first <= *last) ranges.emplace(*first, *last);
    }
  }
  constexpr std::size_t most_listed = 32;
  Strings merged;
  auto next = ranges.begin();
  while (next != ranges.end() && merged.size() < most_listed) {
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

std::string describe(const Sighting& sighting) {
  Strings origins;
  if (!sighting.hosts.empty()) origins.push_back(describe_sighted_hosts(sighting.hosts));
  if (auto ranks = describe_sighted_ranks(sighting.rank_lists); !ranks.empty()) origins.push_back(std::move(ranks));
  if (!origins.empty() && !sighting.origins_complete) origins.emplace_back("perhaps others");

  Strings details;
  if (sighting.count > 1) details.push_back(fmt::format("{} such lines", sighting.count));
  append(details, origins);
  const auto text = fmt::format("line {}: \"{}\"", sighting.first_line, sighting.quote);
  return details.empty() ? text : fmt::format("{} ({})", text, join(details, "; "));
}

}  // namespace launchmatrix
