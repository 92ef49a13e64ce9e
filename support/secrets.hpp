#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/environment.hpp"
#include "support/text.hpp"

namespace launchmatrix {

inline constexpr const char* hidden_mark = "[hidden]";

/// Keeps secrets out of all that is printed or stored: the values of variables and options whose names suggest one, and
/// the credentials in URLs and HTTP headers.
class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(const Environment& environment) { add(environment); }

  /// A variable may come again with another value.
  void add(const Environment& environment);
  /// Adds the secrets in `text`, as in NAME=VALUE or --token VALUE, so that the bare values are hidden too.
  void add_stated(std::string_view text);
  /// The same for the words of a command, whose values may hold blanks and commas.
  void add_command(const Strings& words);

  /// `text` with "[hidden]" in place of each secret that was added, and of each that it states itself.
  std::string hide(std::string text) const;
  Strings hide_each(const Strings& words) const;

  /// Lines of a script that take each secret from its variable when they are run.
  std::string shell_lines(std::string lines) const;
  /// The same for a command, each of whose `words` stays one word.
  std::string shell_words(const Strings& words) const;

 private:
  struct Replacement {
    std::string text;
    std::string by;
    bool is_assignment = false;  ///< of a short value
    bool operator==(const Replacement&) const = default;
  };

  /// `prefix` is what stands before the value where it is stated, such as "NAME=".
  void add_secret(const std::string& variable, const std::string& prefix, const std::string& value);
  std::string hide_known(std::string text) const;
  static void insert(std::vector<Replacement>& list, Replacement replacement);

  // Longest first and assignments last, since one may hold another, or its start.

  std::vector<Replacement> hidden_;
  std::vector<Replacement> variables_;
};

/// Whether a whole word in the name of a variable suggests a token, a key or a password: HF_TOKEN does, and
/// TOKENIZERS_PARALLELISM does not.
bool looks_secret(std::string_view name);

/// The same for a program's option or setting, such as --hub_token or db_password, given its `value`. Only the last
/// word counts, so --token-file and max_tokens are none.
bool option_looks_secret(std::string_view name, std::string_view value);

/// The variable from which a script takes the value of a secret option: HUB_TOKEN for --hub-token.
std::string variable_for_option(std::string_view name);

}  // namespace launchmatrix
