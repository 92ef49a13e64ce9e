#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace launchmatrix {

struct ShellToken {
  std::string text;  ///< a word with its quotes, or one of: newline ; & && || | ( )
  bool is_operator = false;
  int line = 0;
};

/// The words and operators of a script, without comments, redirections and here-documents.
/// Throws InputError, with `name` and the line, for a quote or bracket that is never closed.
std::vector<ShellToken> shell_tokens(std::string_view text, const std::string& name);

/// The end of the quote, escape, substitution, bracket or single character at `at`; npos if it is never closed.
std::size_t end_of_shell_part(std::string_view text, std::size_t at, bool in_double_quotes = false);

/// The length of a placeholder such as "<your program>" at the start of `text`; zero if there is none.
std::size_t placeholder_length(std::string_view text);

}  // namespace launchmatrix
