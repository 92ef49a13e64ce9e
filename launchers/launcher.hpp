#pragma once

#include <array>
#include <map>
#include <variant>

#include "launchers/allocation.hpp"
#include "results/launch.hpp"

namespace launchmatrix {

/// A launcher's part of a command line, up to the program.
struct Command {
  Strings line;    ///< what a person would type in a job of the launch's shape
  Strings extras;  ///< what confines it to the launch's nodes, and keeps it from waiting
  Environment environment;
};

/// Why a launcher cannot express a launch.
struct Unsupported {
  std::string reason;
};

using CommandOrReason = std::variant<Command, Unsupported>;

/// A launcher given as words with {placeholders}.
struct LauncherTemplate {
  Strings command;
  std::map<std::string, Strings> cpu_bind;  ///< more words, by the value of that axis
  Strings hosts;                            ///< more words that confine it to {hosts}
  Strings env;                              ///< more words for each variable's {name} and {value}
};

/// A launcher as it is installed here.
struct Launcher {
  enum class Flavour { srun, open_mpi, hydra, templated };

  Flavour flavour = Flavour::templated;
  std::string program;
  std::string version_text;
  std::array<int, 3> version{};
  LauncherTemplate words;
  std::string auto_pmi;  ///< srun: the --mpi value that suits the worker's MPI, or empty for the site's default
  Strings pmi_types;     ///< srun: what --mpi=list offers
  Strings forwarded;     ///< Open MPI: variables that it must be told to pass to other nodes
  bool as_root = false;
  std::string unusable;  ///< why it cannot run here; its commands can still be planned
  std::string broken;    ///< why it does not work although it is here

  /// Whether it can be told which nodes to use.
  bool picks_hosts() const { return flavour != Flavour::templated || !words.hosts.empty(); }
};

CommandOrReason launcher_command(const Launch& launch, const Launcher& launcher, const Allocation& allocation);

CommandOrReason srun_command(const Launch& launch, const Launcher& srun, const Allocation& allocation);
CommandOrReason open_mpi_command(const Launch& launch, const Launcher& mpirun, const Allocation& allocation);
CommandOrReason hydra_command(const Launch& launch, const Launcher& mpiexec, const Allocation& allocation);
CommandOrReason template_command(const Launch& launch, const Launcher& launcher, const Allocation& allocation);

/// aprun, pals and flux.
const std::map<std::string, LauncherTemplate>& built_in_templates();
/// Throws InputError if `word` has a placeholder that no launch fills in.
void check_placeholders(const std::string& word);

/// Looks at the launcher `name`: srun, mpirun, or one of `templates`. `program` is where a stack has it, or empty.
Launcher find_launcher(const std::string& name, const std::string& program, bool stack_has_it,
                       const std::map<std::string, LauncherTemplate>& templates, const Environment& environment,
                       const Allocation& allocation, const std::string& mpi_library);

/// The value of srun's --mpi for a worker that links `mpi_library`; empty if none is known to suit it.
std::string pmi_for(const std::string& mpi_library, const Strings& offered);

}  // namespace launchmatrix
