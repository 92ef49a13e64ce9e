#include "harness/diagnosis/rule_book.hpp"

#include "results/causes/signature.hpp"

namespace launchmatrix {
namespace {

// At these log levels, libraries report failed probes in the words of real errors, and then continue.
constexpr const char* debug_output_clause = "NCCL INFO | UCX DEBUG | UCX DIAG | UCX TRACE | UCC DEBUG";
// These terms mark a real error even in a debug line, since the output of ranks can be interleaved.
constexpr const char* alarm_clause =
    "NCCL WARN | UCX ERROR | RuntimeError | OutOfMemoryError | CUDA error | Test CUDA failure | Test NCCL failure | "
    "srun: error | slurmstepd | GTL DEBUG | IpcOpenMemHandle";

bool conditions_hold(const std::vector<Rule::Condition>& conditions, const ClauseFlags& present) {
  return std::ranges::all_of(conditions, [&](auto one) { return (present[one.clause] != 0) == one.wanted; });
}

}  // namespace

bool Rule::fits_log(const ClauseFlags& in_log) const { return conditions_hold(on_log, in_log); }

const RuleBook& RuleBook::instance() {
  static const RuleBook book;
  return book;
}

RuleBook::RuleBook() {
  debug_output_ = add_clause(debug_output_clause);
  alarm_ = add_clause(alarm_clause);
  for (const auto& cause : all_causes()) {
    for (const auto& signature : cause.signatures) {
      Rule rule{&cause, signature, {}, {}};
      for (const auto& clause : split(signature.pattern, '&')) {
        const auto marks = clause.substr(0, clause.find_first_not_of("!~"));
        auto& conditions = has(marks, '~') ? rule.on_log : rule.on_line;
        conditions.push_back({add_clause(clause.substr(marks.size())), !has(marks, '!')});
      }
      rules_led_by_[rule.on_line.at(0).clause].push_back(rules_.size());
      rules_.push_back(std::move(rule));
    }
  }
  for (const auto& [term, clauses] : clauses_by_term_) clauses_of_term_.push_back(clauses);
  matcher_.emplace(keys_of(clauses_by_term_));
}

std::size_t RuleBook::add_clause(const std::string& text) {
  const auto [entry, is_new] = clause_numbers_.try_emplace(text, clause_numbers_.size());
  if (is_new) {
    rules_led_by_.emplace_back();
    for (const auto& written : split(text, '|')) {
      for (const auto& term : written.starts_with('@') ? phrase_terms(written.substr(1)) : Strings{written}) {
        clauses_by_term_[term].push_back(entry->second);
      }
    }
  }
  return entry->second;
}

std::vector<const Rule*> RuleBook::match_line(std::span<const TermMatcher::Hit> hits, ClauseFlags& in_log) const {
  auto in_line = no_clauses();
  std::vector<const Rule*> rules;
  for (const auto& hit : hits) {
    for (const auto term : matcher_->terms_at(hit)) {
      for (const auto clause : clauses_of_term_[term]) {
        if (in_line[clause] != 0) continue;
        in_line[clause] = in_log[clause] = 1;
        for (const auto rule : rules_led_by_[clause]) rules.push_back(&rules_[rule]);
      }
    }
  }
  const bool only_debug_output = in_line[debug_output_] != 0 && in_line[alarm_] == 0;
  std::erase_if(rules, [&](const Rule* rule) {
    return (only_debug_output && rule->signature.role < Role::warning) || !conditions_hold(rule->on_line, in_line);
  });
  std::ranges::sort(rules);
  return rules;
}

TermMatcher::Hit RuleBook::leading_hit(std::span<const TermMatcher::Hit> hits, const Rule& rule) const {
  const auto leads = [&](std::size_t term) { return has(clauses_of_term_[term], rule.on_line.front().clause); };
  return *std::ranges::find_if(hits, [&](auto hit) { return std::ranges::any_of(matcher_->terms_at(hit), leads); });
}

}  // namespace launchmatrix
