#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/environment.hpp"
#include "support/text.hpp"

namespace launchmatrix {

inline constexpr const char* hidden_mark = "[hidden]";

/// Whether the name of a variable suggests a token, a key or a password.
bool looks_secret(const std::string& name);

/// The secrets of an environment: the values of variables with such names, and the credentials in any URL.
class Secrets {
 public:
  Secrets() = default;
  explicit Secrets(const Environment& environment) { add(environment); }

  /// A variable may come again with another value.
  void add(const Environment& environment);

  /// `text` with "[hidden]" in place of each secret.
  std::string hide(std::string text) const;
  Strings hide_each(Strings words) const;
  /// The length of the end of `text` that could be the start of a secret, which a stream must hold back.
  std::size_t undecided_length(std::string_view text) const;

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

  static void insert(std::vector<Replacement>& list, Replacement replacement);

  // Longest first and assignments last, since one may hold another, or its start.

  std::vector<Replacement> hidden_;
  std::vector<Replacement> variables_;
};

}  // namespace launchmatrix
