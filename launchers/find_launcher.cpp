// Asks the installed launchers what they are.
#include <fmt/format.h>
#include <unistd.h>

#include "launchers/launcher.hpp"
#include "launchers/variables.hpp"
#include "support/process.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {
namespace {

/// Notes the first word of `text` that looks like "4.1.6".
void note_version(Launcher& launcher, const std::string& product, const std::string& text) {
  launcher.version_text = product;
  for (const auto& word : split_words(text)) {
    auto& [major, minor, patch] = launcher.version;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a word that is no version is skipped
    if (std::sscanf(word.c_str(), "%d.%d.%d", &major, &minor, &patch) < 2) continue;
    launcher.version_text += " " + word;
    return;
  }
}

void examine_srun(Launcher& srun, const Environment& environment, const std::string& mpi_library) {
  note_version(srun, "Slurm", capture({srun.program, "--version"}, environment).out);
  const auto list = capture({srun.program, "--mpi=list"}, environment);
  for (const auto& line : split(list.out + '\n' + list.error, '\n')) {
    // A line of one word is a type; so is each in "specific pmix plugin versions available: pmix_v3,pmix_v4".
    const auto words = split_words(line.substr(line.rfind(':') + 1));
    if (words.size() == 1) append(srun.pmi_types, split(words.front(), ','));
  }
  srun.auto_pmi = pmi_for(mpi_library, srun.pmi_types);
  if (srun.version[0] == 0 || srun.pmi_types.empty())
    srun.broken = "srun does not tell its version or its --mpi types: " + list.error;
}

void examine_mpirun(Launcher& mpirun, const Environment& environment, const Allocation& allocation) {
  const auto answer = capture({mpirun.program, "--version"}, environment);
  const auto text = answer.out + answer.error;
  if (text.contains("(Open MPI)") || text.contains("(OpenRTE)")) {
    note_version(mpirun, "Open MPI", text);
    // Under Slurm its daemons inherit everything; over ssh, nothing.
    if (!allocation.is_slurm()) mpirun.forwarded = keys_of(software_variables(environment));
  } else if (text.contains("HYDRA") || text.contains("Intel(R) MPI")) {
    mpirun.flavour = Launcher::Flavour::hydra;
    note_version(mpirun, "Hydra", text);
  } else if (text.starts_with("mpiexec version")) {
    mpirun.flavour = Launcher::Flavour::templated;
    mpirun.words = built_in_templates().at("pals");
    note_version(mpirun, "PALS", text);
  } else {
    mpirun.broken = fmt::format(
        "`{} --version` names none of Open MPI, Hydra and PALS, so describe it under `launchers:`. It said: {}",
        mpirun.program, trim(Secrets(environment).hide(text).substr(0, 300)));
  }
}

}  // namespace

Launcher find_launcher(const std::string& name, const std::string& program, bool stack_has_it,
                       const std::map<std::string, LauncherTemplate>& templates, const Environment& environment,
                       const Allocation& allocation, const std::string& mpi_library) {
  Launcher launcher{.program = name, .as_root = ::geteuid() == 0};
  if (const auto found = templates.find(name); found != templates.end()) {
    launcher.words = found->second;
    launcher.program = launcher.words.command.front();
  } else {
    launcher.flavour = name == "srun" ? Launcher::Flavour::srun : Launcher::Flavour::open_mpi;
    if (name == "mpirun" && !find_program(name, environment) && find_program("mpiexec", environment))
      launcher.program = "mpiexec";
  }
  if (!program.empty()) launcher.program = program;

  const bool is_srun = launcher.flavour == Launcher::Flavour::srun;
  if (is_srun && !allocation.is_slurm()) {
    launcher.unusable = "srun needs a Slurm job: use `launchmatrix submit`, or run in salloc or sbatch";
    launcher.auto_pmi = pmi_for(mpi_library, {"pmix", "pmi2", "cray_shasta"});
  } else if (!find_program(launcher.program, environment)) {
    // A machine may lack a launcher, but a stack that was set up to have one may not.
    (stack_has_it ? launcher.broken : launcher.unusable) = launcher.program + " is not installed here, or not on PATH";
  } else if (is_srun) {
    examine_srun(launcher, environment, mpi_library);
  } else if (launcher.flavour == Launcher::Flavour::open_mpi) {
    examine_mpirun(launcher, environment, allocation);
  }
  return launcher;
}

}  // namespace launchmatrix
