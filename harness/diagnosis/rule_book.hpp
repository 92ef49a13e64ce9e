#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "harness/diagnosis/term_matcher.hpp"
#include "results/causes/causes.hpp"

namespace launchmatrix {

/// For each distinct clause of the cause table, whether some text holds one of its terms.
using ClauseFlags = std::vector<std::uint8_t>;

/// A signature, ready for matching.
struct Rule {
  struct Condition {
    std::size_t clause;
    bool wanted;
  };

  const Cause* cause;
  Signature signature;
  std::vector<Condition> on_line;
  std::vector<Condition> on_log;

  bool fits_log(const ClauseFlags& in_log) const;
};

/// Every signature of the cause table, and one matcher for all their terms.
class RuleBook {
 public:
  /// Built on first use.
  static const RuleBook& instance();

  const TermMatcher& matcher() const { return *matcher_; }
  ClauseFlags no_clauses() const { return ClauseFlags(rules_led_by_.size()); }

  /// The rules that a line with these hits meets, in the table's order. Notes the line's clauses in `in_log`.
  std::vector<const Rule*> match_line(std::span<const TermMatcher::Hit> hits, ClauseFlags& in_log) const;

  /// The first of a line's hits that meets the first clause of `rule`, which the line must match.
  TermMatcher::Hit leading_hit(std::span<const TermMatcher::Hit> hits, const Rule& rule) const;

 private:
  RuleBook();
  std::size_t add_clause(const std::string& text);

  std::vector<Rule> rules_;
  std::map<std::string, std::size_t> clause_numbers_;
  std::map<std::string, std::vector<std::size_t>> clauses_by_term_;
  std::vector<std::vector<std::size_t>> clauses_of_term_;  ///< by the matcher's numbering
  std::vector<std::vector<std::size_t>> rules_led_by_;     ///< by clause
  std::size_t debug_output_ = 0;
  std::size_t alarm_ = 0;
  std::optional<TermMatcher> matcher_;
};

}  // namespace launchmatrix
