#pragma once

#include <array>
#include <expected>
#include <map>

#include "launchers/batch/allocation.hpp"
#include "results/record/launch.hpp"

namespace launchmatrix {

/// A launcher's part of a command line, up to the program.
struct Command {
  Strings line;    ///< what a person would type in a job of the launch's shape
  Strings extras;  ///< what confines it to the launch's nodes, and keeps it from waiting
  Environment environment;
};

/// A command, or why a launcher cannot express the launch.
using CommandOrReason = std::expected<Command, std::string>;

/// A launcher given as words with {placeholders}.
struct LauncherTemplate {
  Strings command;
  std::map<std::string, Strings> cpu_bind;  ///< more words, by the value of that axis
  Strings hosts;                            ///< more words that confine it to {hosts}
  Strings env;                              ///< more words for each variable's {name} and {value}
  std::string site_mps_variable;            ///< is set to 1 for `mps: site`, and else to 0
};

struct Launcher;

/// Where a launcher is looked at.
struct LauncherSite {
  const Environment& environment;
  const Allocation& allocation;
  std::string mpi_library;  ///< the worker's
};

/// What is particular to one kind of launcher.
struct LauncherType {
  std::string_view name;  ///< its value of the `launcher` axis, and its program
  CommandOrReason (*command)(const Launch&, const Launcher&, const Allocation&) = nullptr;
  /// Asks the installed program for its version and abilities. Optional.
  void (*examine)(Launcher&, const LauncherSite&) = nullptr;
  /// Whether its CPUs per task are hardware threads, given the user's further words. Null if they are always cores.
  bool (*counts_threads)(const Strings& words) = nullptr;
  /// It is the batch system's own: it gives each task its GPUs, and takes the axes `gpu_bind` and `pmi`.
  bool starts_steps = false;
};

extern const LauncherType srun_launcher;
extern const LauncherType open_mpi_launcher;
extern const LauncherType hydra_launcher;
extern const LauncherType template_launcher;

/// Those that a matrix can name, besides the templates. Looking at mpirun may show it to be of another type.
inline constexpr std::array launcher_table{&srun_launcher, &open_mpi_launcher};

/// A launcher as it is installed here.
struct Launcher {
  const LauncherType* type = &template_launcher;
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
  bool picks_hosts() const { return type != &template_launcher || !words.hosts.empty(); }
  /// Over ssh, Open MPI passes on only the variables that -x names. A template may stand for it.
  bool needs_x_option() const { return type == &open_mpi_launcher || has(words.env, "-x") || has(words.hosts, "-H"); }
  /// Notes the first word of `text` that looks like "4.1.6".
  void note_version(const std::string& product, const std::string& text);
};

CommandOrReason launcher_command(const Launch& launch, const Launcher& launcher, const Allocation& allocation);

/// Lets the step run beside one that holds its nodes. Slurm keeps a step's nodes until each has confirmed its end,
/// which a dead one never does.
void allow_overlap(const Allocation& allocation, Command& command);

/// What kept a launcher that `said` this from starting, if it has nothing to do with the cell or its nodes.
std::optional<std::string> false_start_in(std::string_view said, int status, const Allocation& allocation);

Strings launcher_names();
/// aprun, pals and flux.
const std::map<std::string, LauncherTemplate>& built_in_templates();
/// Throws InputError if `word` has a placeholder that no launch fills in.
void check_placeholders(const std::string& word);

/// Looks at the launcher `name`: one of the table, or of `templates`. `program` is where a stack has it, or empty.
Launcher find_launcher(const std::string& name, const std::string& program, bool stack_has_it,
                       const std::map<std::string, LauncherTemplate>& templates, const LauncherSite& site);

/// The value of srun's --mpi for a worker that links `mpi_library`; empty if none is known to suit it.
std::string pmi_for(const std::string& mpi_library, const Strings& offered);

}  // namespace launchmatrix
