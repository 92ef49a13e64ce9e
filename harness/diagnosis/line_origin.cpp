#include "harness/diagnosis/line_origin.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/text.hpp"

namespace launchmatrix {
namespace {

/// A longer word is not taken for a host name.
constexpr std::size_t max_label_host_bytes = 100;
/// Labels are at the start of a line, so the rest of a long line is not searched.
constexpr std::size_t max_label_search_bytes = 160;

bool is_label_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_rank_list_byte(char byte) { return is_label_digit(byte) || byte == '-' || byte == ','; }
bool is_host_name_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '-' || byte == '.' || byte == '_';
}

/// Removes and returns the longest prefix of `text` whose bytes all satisfy `belongs`.
std::string_view take_label_run(std::string_view& text, bool (*belongs)(char)) {
  const auto run = text.substr(0, std::ranges::find_if_not(text, belongs) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

/// Matches `form` at the start of `text`, and fills in `origin` if it fits.
void read_label(std::string_view text, std::string_view form, LineOrigin& origin) {
  LineOrigin found;
  for (const char part : form) {
    if (part == '@') {
      found.host = take_label_run(text, is_host_name_byte);
      if (std::ranges::all_of(found.host, is_rank_list_byte) || found.host.size() > max_label_host_bytes) return;
    } else if (part == '$') {
      found.ranks = take_label_run(text, is_rank_list_byte);
      if (!starts_with_digit(found.ranks)) return;
    } else if (part == '#') {
      if (take_label_run(text, is_label_digit).empty()) return;
    } else if (text.starts_with(part)) {
      text.remove_prefix(1);
    } else {
      return;
    }
  }
  if (origin.host.empty()) origin.host = found.host;
  if (origin.ranks.empty()) origin.ranks = found.ranks;
}

// In a form, @ is a host, $ is a list of ranks and # is any number.
constexpr std::array line_start_labels = {"$: ", "[$] ", "[#,$]<std"};
constexpr std::array word_start_labels = {"[rank$]",
                                          "[Rank $]",
                                          "(GTL DEBUG: $)",
                                          "error: @: task $:",
                                          "error: @: tasks $:",
                                          "for task $.",
                                          "rank $ with PID # on node @",
                                          "@: rank $ ",
                                          "@:#:# [",
                                          "[@:#]",
                                          "[@:#:",
                                          "[@:# ",
                                          "[@] - Abort",
                                          "ON @ CANCELLED",
                                          "@: Test "};

}  // namespace

LineOrigin line_origin(std::string_view line) {
  line = trim(line).substr(0, max_label_search_bytes);
  LineOrigin origin;
  for (const char* form : line_start_labels) read_label(line, form, origin);
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (at > 0 && line[at - 1] != ' ' && line[at - 1] != ':') continue;
    for (const char* form : word_start_labels) {
      if (*form == '@' || *form == line[at]) read_label(line.substr(at), form, origin);
    }
  }
  return origin;
}

}  // namespace launchmatrix
