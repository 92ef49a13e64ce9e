#include "harness/plan/loaded_matrix.hpp"

#include "harness/matrix/matrix.hpp"
#include "support/error.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {

namespace {

/// Prepares a stack, and hides secrets in its error: a failing set-up line may print what an earlier one has set.
Stack& set_up_stack(Site& site, const Matrix& matrix, const std::string& name, bool gpus) {
  try {
    return site.prepare_stack(name, matrix.stacks.at(name), gpus);
  } catch (const InputError& error) {
    Secrets secrets(current_environment());
    secrets.add_stated(join(matrix.stacks.at(name).setup, "\n"));
    throw InputError("{}", secrets.hide(error.what()));
  }
}

}  // namespace

LoadedMatrix::LoadedMatrix(std::string source, const std::string& file, fs::path base, const MatrixOptions& options,
                           const std::string& default_launcher)
    : text(std::move(source)),
      folder(std::move(base)),
      launcher(default_launcher),
      matrix(read_matrix(text, file, folder)) {
  try {
    cells = expand_matrix(matrix, launcher, options.host);
  } catch (const InputError& error) {
    throw InputError("{}:{}: {}", file, matrix.line, error.what());
  }
  select_only(options.only, matrix, cells);
  if (options.repeat != 0) matrix.repeat = options.repeat;
}

LoadedMatrix load_matrix_file(const MatrixOptions& options, const std::string& default_launcher) {
  // A pipe, as from <(...), has no folder of its own.
  const auto file = fs::absolute(options.file);
  return {options.text, options.file.string(),
          file.parent_path() == "/dev/fd" || file == "/dev/stdin" ? fs::current_path() : file.parent_path(), options,
          default_launcher};
}

LoadedMatrix load_stored_matrix(const RunFolder& folder, const MatrixOptions& given,
                                const std::string& default_launcher) {
  const auto header = folder.read_header();
  const auto text = read_file(folder.matrix_file());
  // A burn-in adds rounds to those that were asked for.
  const bool changes_rounds = given.repeat > header.rounds ||
                              (given.repeat != 0 && given.repeat < header.rounds && header.sweep.duration_s == 0);
  if ((!given.file.empty() && given.text != text) || (given.host && !header.host_only) ||
      (!given.only.empty() && given.only != header.selection) || changes_rounds) {
    throw InputError("cannot resume {}: the matrix or its options have changed. Leave them out, or start a new run.",
                     folder.path().string());
  }
  return {text,
          folder.matrix_file().string(),
          header.matrix_file.empty() ? fs::current_path() : fs::path(header.matrix_file).parent_path(),
          {.host = header.host_only, .only = header.selection, .repeat = header.rounds},
          default_launcher};
}

std::string fitted_matrix(Site& site, bool host) {
  Stack& stack = site.prepare_stack("default", {}, !host);
  const Launcher& mpirun = site.prepare_launcher(stack, "mpirun", {});
  return built_in_matrix(site.allocation(), stack.nodes, mpirun.unusable.empty() && mpirun.broken.empty(), host);
}

LoadedMatrix load_matrix(const MatrixOptions& options, Site& site) {
  if (!options.file.empty()) return load_matrix_file(options, site.default_launcher());
  return {fitted_matrix(site, options.host), "built-in", fs::current_path(), options, site.default_launcher()};
}

void set_up_stacks(Site& site, const LoadedMatrix& loaded) {
  const bool gpus = loaded.uses_gpus();
  const auto& step_launcher = site.allocation().step_launcher;
  for (const auto& cell : loaded.cells) {
    Stack& stack = set_up_stack(site, loaded.matrix, cell[AxisId::stack], gpus);
    site.prepare_launcher(stack, cell[AxisId::launcher], loaded.matrix);
    if (!step_launcher.empty()) site.prepare_launcher(stack, step_launcher, loaded.matrix);
  }
}

}  // namespace launchmatrix
