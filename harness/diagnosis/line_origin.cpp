#include <boost/regex.hpp>
#include <ranges>

#include "harness/diagnosis/log_match.hpp"

namespace launchmatrix {

LineOrigin line_origin(std::string_view line) {
  // HOST stands for a host name, and RANKS for a list of ranks. The first three labels begin a line.
  static const boost::regex label = [] {
    const Strings labels{R"(^RANKS: )",
                         R"(^\[RANKS\] )",
                         R"(^\[\d+,RANKS\]<std)",
                         R"(\[(?:rank|Rank )RANKS\])",
                         R"(\(GTL DEBUG: RANKS\))",
                         R"(error: HOST: tasks? RANKS:)",
                         R"(for task RANKS\.)",
                         R"(rank RANKS with PID \d+ on node HOST)",
                         R"(HOST(?:: rank RANKS |:\d+:\d+ \[|: Test ))",
                         R"(\[HOST(?::\d+[\]: ]|\] - Abort))",
                         "ON HOST CANCELLED"};
    // A time such as 2027-01-05T20:49:42 is no host.
    const auto* host = R"((?![\d,-]+[^\w.-]|\d{4}-\d\d-\d\dT)(?<host>[\w.-]{1,100}+))";
    return boost::regex("(?<![^ :])(?:" +
                        replace_all(replace_all(join(labels, "|"), "HOST", host), "RANKS", R"((?<ranks>\d[\d,-]*+))") +
                        ")");
  }();
  constexpr std::size_t max_searched_bytes = 160;  // labels are at the start of a line
  line = trim(line).substr(0, max_searched_bytes);
  LineOrigin origin;
  for (const auto& match :
       std::ranges::subrange(boost::cregex_iterator(line.begin(), line.end(), label), boost::cregex_iterator())) {
    if (origin.host.empty() && match["host"].matched) origin.host = {match["host"].first, match["host"].second};
    if (origin.ranks.empty() && match["ranks"].matched) origin.ranks = {match["ranks"].first, match["ranks"].second};
  }
  return origin;
}

}  // namespace launchmatrix
