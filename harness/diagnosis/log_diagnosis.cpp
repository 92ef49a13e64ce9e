#include "harness/diagnosis/log_diagnosis.hpp"

#include <bit>

#include "harness/diagnosis/log_match.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t log_block_bytes = 60'000;
/// Terms further apart than this are not read together, even in one line.
constexpr std::size_t log_line_reach = 1024;
constexpr std::size_t no_match = std::string_view::npos;

// These limits bound the time and the memory for any log.
constexpr std::size_t max_matches = 1000;
constexpr std::size_t max_remembered_lines = 100'000;
constexpr std::size_t max_origins_read = 100'000;
constexpr std::size_t max_origin_bytes = 16'000'000;

// A carriage return ends a line too, as it does in a progress bar.
std::size_t log_line_end(std::string_view text, std::size_t position) {
  auto rest = text.substr(position, log_line_reach);
  rest = rest.substr(0, rest.find('\n'));
  return position + rest.substr(0, rest.find('\r')).size();
}

std::size_t log_line_start(std::string_view text, std::size_t position) {
  const std::size_t limit = position - std::min(position, log_line_reach);
  while (position > limit && text[position - 1] != '\n' && text[position - 1] != '\r') --position;
  return position;
}

}  // namespace

void LogScanner::feed(std::string_view chunk) {
  while (!chunk.empty()) {
    const auto part = chunk.substr(0, log_block_bytes - pending_.size());
    chunk.remove_prefix(part.size());
    pending_ += part;
    strip_controls(pending_.size() - part.size());
    if (pending_.size() < log_block_bytes) continue;

    // The block's last lines may be unfinished. Scan them with the next block, and keep enough text to find their
    // start.
    const std::size_t dropped = log_block_bytes - 2 * log_line_reach;
    scan(log_block_bytes - log_line_reach);
    lines_before_ += std::ranges::count(std::string_view(pending_).substr(0, dropped), '\n');
    pending_.erase(0, dropped);
    scanned_ -= dropped;
  }
}

Findings LogScanner::finish() {
  pending_ += '\n';
  scan(pending_.size());
  return rank_matches(matches_, in_log_);
}

/// Removes NUL bytes and terminal escape sequences, which can sit in the middle of a word.
void LogScanner::strip_controls(std::size_t from) {
  constexpr char escape_byte = '\x1b';
  const auto fresh = std::string_view(pending_).substr(from);
  if (escape_ == Escape::none && !fresh.contains(escape_byte) && !fresh.contains('\0')) return;

  char* out = pending_.data() + from;
  auto escape = escape_;
  for (const char byte : fresh) {
    if (byte == escape_byte) {
      escape = Escape::started;
    } else if (escape == Escape::none || byte == '\n') {
      escape = Escape::none;
      *out = byte;
      out += byte == '\0' ? 0 : 1;
    } else if (escape == Escape::started && (byte == '[' || byte == '(')) {
      escape = Escape::parameters;
    } else if (escape == Escape::started || byte >= '@') {
      escape = Escape::none;
    }
  }
  escape_ = escape;
  pending_.resize(out - pending_.data());
}

/// Notes the lines whose first hit lies between `scanned_` and `until`.
void LogScanner::scan(std::size_t until) {
  const auto hits = book_->matcher().find(pending_);
  auto first = std::ranges::lower_bound(hits, scanned_, {}, &TermMatcher::Hit::position);
  while (first != hits.end() && first->position < until) {
    scanned_ = log_line_end(pending_, first->position) + 1;
    const auto last = std::find_if(first, hits.end(), [&](auto hit) { return hit.position >= scanned_; });
    note_line({first, last});
    first = last;
  }
  scanned_ = std::max(scanned_, until);
}

void LogScanner::note_line(Hits hits) {
  std::uint64_t digest = 0;
  for (const auto& hit : hits) digest = (std::rotl(digest, 23) + hit.state) * 0x9e3779b97f4a7c15U;

  const auto known = match_by_hits_.find(digest);
  const std::size_t index = known == match_by_hits_.end() ? match_for(hits) : known->second;
  if (known == match_by_hits_.end() && match_by_hits_.size() < max_remembered_lines) {
    match_by_hits_.emplace(digest, index);
  }
  if (index == no_match) return;
  ++matches_[index].count;
  note_origin(matches_[index], hits.front().position);
}

std::size_t LogScanner::match_for(Hits hits) {
  auto rules = book_->match_line(hits, in_log_);
  if (rules.empty()) return no_match;
  const Rule* surest = *std::ranges::min_element(
      rules, {}, [](const Rule* rule) { return std::pair(rule->signature.role, rule->signature.confidence); });
  // Interleaved output can form any number of rule combinations. Past the limit, keep only a line's most confident
  // rule.
  if (matches_.size() >= max_matches && !match_by_rules_.contains(rules)) rules = {surest};

  const auto [entry, is_new] = match_by_rules_.try_emplace(rules, matches_.size());
  if (is_new) {
    const std::size_t position = book_->leading_hit(hits, *surest).position;
    matches_.push_back(
        {.rules = std::move(rules),
         .first_line = lines_before_ + std::ranges::count(std::string_view(pending_).substr(0, position), '\n') + 1,
         .quote = quote_at(position)});
  }
  return entry->second;
}

/// Secrets are hidden before the line is shortened, since a part of one would not be recognised.
std::string LogScanner::quote_at(std::size_t position) const {
  const std::string_view text = pending_;
  auto start = log_line_start(text, position);
  auto end = log_line_end(text, position);
  if (!secrets_) return quote_line(text.substr(start, end - start), position - start);
  // For the same reason, leave out a word that `log_line_reach` cuts in two.
  constexpr std::string_view breaks = " \t\"',;";
  if (position - start == log_line_reach) start = std::min(position, text.find_first_of(breaks, start));
  if (end - position == log_line_reach) {
    if (const auto last = text.substr(position, log_line_reach).find_last_of(breaks); last != text.npos)
      end = position + last;
  }
  const auto line = secrets_->hide(pending_.substr(start, end - start));
  return quote_line(line, std::min(line.size(), secrets_->hide(pending_.substr(start, position - start)).size()));
}

void LogScanner::note_origin(LogMatch& match, std::size_t position) {
  // Always read the labels of a match's first lines, so that a flood of one message cannot use up the limit before a
  // rarer one.
  constexpr std::size_t always_read = 64;
  if (match.count > always_read && (origins_read_ >= max_origins_read || origin_bytes_ >= max_origin_bytes)) {
    match.origins_complete = false;
    return;
  }
  ++origins_read_;
  const auto remember = [&](LogMatch::Names& names, std::string_view name) {
    constexpr std::size_t set_node_bytes = 80;
    if (name.empty() || names.contains(name)) return;
    names.emplace(name);
    origin_bytes_ += name.size() + set_node_bytes;
  };
  const std::string_view text = pending_;
  const std::size_t start = log_line_start(text, position);
  const auto origin = line_origin(text.substr(start, log_line_end(text, position) - start));
  remember(match.hosts, origin.host);
  remember(match.rank_lists, origin.ranks);
}

Findings diagnose_log(std::string_view text) {
  LogScanner scanner;
  scanner.feed(text);
  return scanner.finish();
}

}  // namespace launchmatrix
