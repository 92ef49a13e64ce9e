#pragma once

#include <string_view>

#include "results/record/finding.hpp"
#include "support/text.hpp"

namespace launchmatrix {

/// A log line's role in a failure. Errors come first, from the most informative to the least.
enum class Role {
  root,      ///< starts a failure
  knock_on,  ///< can start one, and can also result from another
  ending,    ///< only reports that something died
  warning,
  harmless,  ///< also cancels whatever else the line matches
};

/// A kind of log line that points to a cause.
///
/// A pattern is clauses joined by `&`, all of which must hold. A clause is terms joined by `|`, one of which must be
/// in the line. `~` before a clause looks in the whole log instead, and `!` before either negates it. The first clause
/// has no mark. Terms ignore case, and any run of blanks and punctuation equals any other. `<` and `>` tie a term to
/// the start and end of a word, `^` and `$` to those of a line; a final digit always ends a word. `@name` stands for
/// the terms of a shared phrase.
struct Signature {
  std::string_view pattern;
  Confidence confidence = Confidence::likely;
  Role role = Role::root;
  int order = 0;  ///< among the candidates for one line, the lowest is listed first
};

/// The words that the cause table is written in.
namespace signs {

constexpr Signature certain(std::string_view pattern) { return {pattern, Confidence::certain}; }
constexpr Signature likely(std::string_view pattern) { return {pattern, Confidence::likely}; }
constexpr Signature candidate(int order, std::string_view pattern) {
  return {pattern, Confidence::possible, Role::root, order};
}
constexpr Signature harmless(std::string_view pattern) { return {pattern, Confidence::likely, Role::harmless}; }

constexpr Signature knock_on(Signature sign) { return {sign.pattern, sign.confidence, Role::knock_on, sign.order}; }
constexpr Signature ending(Signature sign) { return {sign.pattern, sign.confidence, Role::ending, sign.order}; }
constexpr Signature warning(Signature sign) { return {sign.pattern, sign.confidence, Role::warning, sign.order}; }

}  // namespace signs
/// The terms that `@name` stands for in a signature: every wording of one event that several causes share.
/// `cuda101` is CUDA's error 101 by name, text and number. Throws std::logic_error for an unknown name.
Strings phrase_terms(std::string_view name);

}  // namespace launchmatrix
