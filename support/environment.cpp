#include "support/environment.hpp"

#include <unistd.h>

#include <array>

#include "support/text.hpp"

namespace launchmatrix {
Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) add_assignment(environment, *entry);
  return environment;
}

void add_assignment(Environment& environment, std::string_view assignment) {
  const auto equals = assignment.find('=');
  if (equals == std::string_view::npos) return;
  environment[std::string(assignment.substr(0, equals))] = assignment.substr(equals + 1);
}

std::optional<std::string> lookup(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  if (found == environment.end()) return std::nullopt;
  return found->second;
}

bool matches_any(std::string_view name, std::span<const std::string_view> patterns) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  });
}

// Slurm's variables come last: under mpirun they describe mpirun's daemon, not the rank.
std::optional<int> launcher_rank(const Environment& environment) {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "ALPS_APP_PE", "FLUX_TASK_RANK",
                           "JSM_NAMESPACE_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
    if (const auto value = lookup(environment, name)) return parse_int(*value);
  }
  return std::nullopt;
}

std::string local_rank_variable(const Environment& environment) {
  for (const char* name :
       {"LAUNCHMATRIX_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID", "PMI_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "JSM_NAMESPACE_LOCAL_RANK", "SLURM_LOCALID"}) {
    if (environment.contains(name)) return name;
  }
  return "";
}

std::optional<int> launcher_local_rank(const Environment& environment) {
  return parse_int(lookup(environment, local_rank_variable(environment)).value_or(""));
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace launchmatrix
