#pragma once

#include <map>
#include <utility>

#include "support/secrets.hpp"

namespace launchmatrix {

/// Keeps secrets out of what a command prints. Unlike one environment, it can know several values of a variable.
class SecretFilter {
 public:
  /// Starts with those of this process's environment.
  SecretFilter() { add(current_environment()); }

  void add(const Environment& variables);
  /// Those that `text` sets as NAME=VALUE or has in a URL, so that they are also hidden where they stand alone.
  void add_stated(const std::string& text);

  /// `text` without the secrets that were added, and without those that it states itself.
  std::string hide(std::string text) const;

 private:
  /// By length and assignment. Longest first, since one may hold another.
  std::map<std::pair<std::size_t, std::string>, Secrets, std::greater<>> known_;
};

/// For a command that must still run: the secrets of `variables`, and those that its own `words` set as NAME=VALUE.
Secrets command_secrets(Environment variables, const Strings& words);

}  // namespace launchmatrix
