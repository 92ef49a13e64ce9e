#include "harness/check/shell/shell_variables.hpp"

#include <array>

#include "harness/check/shell/names.hpp"
#include "harness/check/shell/unknown_text.hpp"

namespace launchmatrix {
namespace {

constexpr auto variables_set_by_the_job =
    std::to_array<std::string_view>({"SLURM*", "PBS_*", "LSB_*", "FLUX_*", mask_variable, "HOSTNAME", "RANDOM"});

std::string left_to_the_job(const std::string& name) { return unknown_text("${" + name + "}"); }

}  // namespace

ShellVariables::ShellVariables(Environment inherited, const Strings& absent)
    : inherited_(std::move(inherited)), absent_(absent.begin(), absent.end()) {}

std::optional<std::string> ShellVariables::value(const std::string& name) const {
  if (is_search_path(name)) return left_to_the_job(name);
  if (auto own = lookup(assigned_, name)) return own;
  if (auto inherited = lookup(inherited_, name)) return inherited;
  if (absent_.contains(name)) return std::nullopt;
  if (unseen_assignments_ || matches_any(name, variables_set_by_the_job)) return left_to_the_job(name);
  return std::nullopt;
}

std::string ShellVariables::expansion(const std::string& name) const {
  return value(name).value_or(absent_.contains(name) ? "" : left_to_the_job(name));
}

bool ShellVariables::is_exported(const std::string& name) const {
  return exported_.contains(name) || inherited_.contains(name);
}

void ShellVariables::assign(const std::string& name, std::string value) { assigned_[name] = std::move(value); }

void ShellVariables::mark_exported(const std::string& name) { exported_.insert(name); }

void ShellVariables::unset(const std::string& name) {
  inherited_.erase(name);
  assigned_.erase(name);
  exported_.erase(name);
  absent_.insert(name);
  removed_.insert(name);
}

Environment ShellVariables::exported() const {
  auto variables = assigned_;
  std::erase_if(variables, [&](const auto& variable) { return !is_exported(variable.first); });
  return variables;
}

Environment ShellVariables::environment() const {
  auto variables = exported();
  variables.insert(inherited_.begin(), inherited_.end());
  return variables;
}

bool is_search_path(std::string_view name) {
  return name.ends_with("PATH") &&
         is_among(name, "PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH MANPATH MODULEPATH PKG_CONFIG_PATH PYTHONPATH");
}

}  // namespace launchmatrix
