#pragma once

#include "support/secrets.hpp"

namespace launchmatrix {

/// Keeps secrets out of what a command prints.
class SecretFilter {
 public:
  /// Starts with those of this process's environment.
  SecretFilter() { add(current_environment()); }

  void add(const Environment& variables);
  /// Those that `text` sets as NAME=VALUE or has in a URL, so that they are also hidden where they stand alone.
  void add_stated(const std::string& text);

  /// `text` without the secrets that were added, and without those that it states itself.
  std::string hide(std::string text) const;

  const Secrets& known() const { return known_; }

 private:
  Secrets known_;
};

/// For a command that must still run: `known`, and the secrets that its own `words` set as NAME=VALUE.
Secrets command_secrets(Secrets known, const Strings& words);

}  // namespace launchmatrix
