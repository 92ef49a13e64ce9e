#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "harness/diagnosis/log_match.hpp"
#include "results/record/finding.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

/// Names the causes in a log of any size and content, in bounded memory.
class LogScanner {
 public:
  /// For a log whose secrets are already hidden.
  LogScanner() = default;
  explicit LogScanner(Secrets secrets) : secrets_(std::move(secrets)) {}

  /// Scans the next bytes of the log. The boundaries between chunks do not affect the result.
  void feed(std::string_view chunk);

  /// Ends the log, and returns its findings, best first. Empty if no known cause matches.
  Findings finish();

 private:
  enum class Escape { none, started, parameters };
  using Hits = std::span<const TermMatcher::Hit>;

  void strip_controls(std::size_t from);
  void scan(std::size_t until);
  void note_line(Hits hits);
  std::size_t match_for(Hits hits);
  std::string quote_at(std::size_t position) const;
  void note_origin(LogMatch& match, std::size_t position);

  const RuleBook* book_ = &RuleBook::instance();
  std::optional<Secrets> secrets_;
  std::string pending_;
  std::size_t scanned_ = 0;  ///< hits before this offset in `pending_` have been processed
  Escape escape_ = Escape::none;
  std::size_t lines_before_ = 0;

  ClauseFlags in_log_ = book_->no_clauses();
  std::vector<LogMatch> matches_;
  std::map<std::vector<const Rule*>, std::size_t> match_by_rules_;
  std::unordered_map<std::uint64_t, std::size_t> match_by_hits_;  ///< a cache of `match_for`, by a digest of the hits
  std::size_t origins_read_ = 0;
  std::size_t origin_bytes_ = 0;
};

/// Runs a LogScanner over a log that is already in memory.
Findings diagnose_log(std::string_view text);

}  // namespace launchmatrix
