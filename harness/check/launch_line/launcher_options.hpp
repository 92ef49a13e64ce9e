#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/check/launch_line/option_tables.hpp"

namespace launchmatrix {

struct LauncherOption {
  std::string name;  ///< its first name in the table; as typed, for one that is not there
  Strings values;
  OptionRole role = OptionRole::ordinary;
  std::size_t word = 0;    ///< the index of the word that names it
  std::size_t column = 0;  ///< where it starts in that word: above zero after other short options
  std::size_t end = 0;     ///< the index of the first word after it

  /// The last value, or empty text.
  std::string value() const { return values.empty() ? "" : values.back(); }
};

using LauncherOptions = std::vector<LauncherOption>;

inline bool is_option_word(std::string_view word) { return word.size() > 1 && word[0] == '-' && word != "--"; }

/// The options that start in `words[at]`: several where short ones are bundled. Throws InputError if it cannot tell
/// where they end. An option that is not in the table passes only in the form --name=value.
LauncherOptions read_option_word(const OptionTable& table, const Strings& words, std::size_t at);

/// All options from `words[at]` up to the first word that is not an option.
LauncherOptions read_launcher_options(const OptionTable& table, const Strings& words, std::size_t at);

/// Whether the table has a long option that `name` spells or abbreviates.
bool knows_long_option(const OptionTable& table, std::string_view name);

/// Whether one of the blank-separated `names` is among `options`.
bool has_option(const LauncherOptions& options, std::string_view names);

}  // namespace launchmatrix
