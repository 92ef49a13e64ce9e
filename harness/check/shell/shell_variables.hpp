#pragma once

#include <optional>
#include <set>
#include <string>

#include "support/environment.hpp"
#include "support/text.hpp"

namespace launchmatrix {

/// A script's variables at one point. Values may hold unknown parts (see unknown_text.hpp).
class ShellVariables {
 public:
  /// `absent` names variables that the job is known to lack.
  ShellVariables(Environment inherited, const Strings& absent);

  /// Nothing where, as far as the text tells, the variable is not set.
  std::optional<std::string> value(const std::string& name) const;
  /// What $NAME gives. It is unknown for a name never seen, since a module or the job may set it.
  std::string expansion(const std::string& name) const;
  bool is_exported(const std::string& name) const;

  void assign(const std::string& name, std::string value);
  void mark_exported(const std::string& name);
  void unset(const std::string& name);
  /// Call after a `source` or `eval`, which may have set any variable.
  void expect_unseen_assignments() { unseen_assignments_ = true; }

  /// What the script has assigned and exported.
  Environment exported() const;
  /// What the script has unset.
  Strings removed() const { return {removed_.begin(), removed_.end()}; }
  /// What a command started now would get.
  Environment environment() const;

 private:
  Environment inherited_;
  Environment assigned_;
  std::set<std::string> exported_;
  std::set<std::string> absent_;
  std::set<std::string> removed_;
  bool unseen_assignments_ = false;
};

/// Whether `name` is a list of folders that modules extend too, so that only the job can know its value.
bool is_search_path(std::string_view name);

}  // namespace launchmatrix
