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
  Strings extras;  ///< options that select the launch's nodes and limit waiting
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
  /// More words with and without `gpus_per_task`. Unless the first are given, the shim divides the GPUs.
  Strings gpus_per_task;
  Strings all_gpus;
  Strings helper;                   ///< a command that runs one task on each of {host_numbers}, beside any launch
  bool runs_one_at_a_time = false;  ///< a launch waits while another has its nodes
};

struct Launcher;

/// The environment in which a launcher is examined.
struct LauncherSite {
  const Environment& environment;
  const Allocation& allocation;
  std::string mpi_library;  ///< the worker's
};

/// What is particular to one kind of launcher.
struct LauncherType {
  std::string_view name;  ///< its value of the `launcher` axis
  CommandOrReason (*command)(const Launch&, const Launcher&, const Allocation&) = nullptr;
  /// Asks the installed program for its version and abilities. Optional.
  void (*examine)(Launcher&, const LauncherSite&) = nullptr;
  /// Whether its CPUs per task are hardware threads, given the user's further words. Null if they are always cores.
  bool (*counts_threads)(const Strings& words) = nullptr;
  /// True for the batch system's own launcher, which assigns GPUs to tasks and takes the axes `gpu_bind` and `pmi`.
  bool starts_steps = false;
  std::string_view program = name;  ///< what is looked for on PATH
};

extern const LauncherType srun_launcher;
extern const LauncherType open_mpi_launcher;
extern const LauncherType hydra_launcher;
extern const LauncherType template_launcher;

/// The launchers that a matrix can name, besides the templates. `examine` may change mpirun's type to Hydra or PALS.
inline constexpr std::array launcher_table{&srun_launcher, &open_mpi_launcher};

/// The first Slurm whose srun has --gres-flags=allow-task-sharing.
inline constexpr std::array task_sharing_slurm_version{23, 11, 4};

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
  /// Whether this is Open MPI or a template for it. Over ssh, Open MPI forwards only the variables that -x names.
  bool needs_x_option() const { return type == &open_mpi_launcher || has(words.env, "-x") || has(words.hosts, "-H"); }
  /// Notes the first word of `text` that looks like "4.1.6".
  void note_version(const std::string& product, const std::string& text);
};

CommandOrReason launcher_command(const Launch& launch, const Launcher& launcher, const Allocation& allocation);

/// Lets the step share nodes with an earlier step.
void allow_overlap(const Allocation& allocation, Command& command);

/// Why the launcher failed to start, from its output `said`, if the cause is unrelated to the cell and its nodes.
std::optional<std::string> false_start_in(std::string_view said, int status, const Allocation& allocation);

Strings launcher_names();
/// aprun, pals, flux and jsrun.
const std::map<std::string, LauncherTemplate>& built_in_templates();
/// Throws InputError if `word` has a placeholder that no launch fills in.
void check_placeholders(const std::string& word);

/// Finds and examines the launcher `name`, of `launcher_table` or `templates`. `program` is the stack's path, or empty.
Launcher find_launcher(const std::string& name, const std::string& program, bool stack_has_it,
                       const std::map<std::string, LauncherTemplate>& templates, const LauncherSite& site);

/// The value of srun's --mpi for a worker that links `mpi_library`; empty if none is known to suit it.
std::string pmi_for(const std::string& mpi_library, const Strings& offered);

}  // namespace launchmatrix
