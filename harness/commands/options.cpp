#include "harness/commands/options.hpp"

#include "harness/matrix/built_in.hpp"
#include "support/error.hpp"

namespace launchmatrix {

LoadedMatrix::LoadedMatrix(std::string source, const std::string& file, fs::path base, const MatrixOptions& options,
                           const char* usual_launcher)
    : text(std::move(source)), folder(std::move(base)), matrix(read_matrix(text, file, folder)) {
  try {
    cells = expand_matrix(matrix, usual_launcher, options.host);
  } catch (const InputError& error) {
    throw InputError("{}:{}: {}", file, matrix.line, error.what());
  }
  select_only(options.only, matrix, cells);
  if (options.repeat != 0) matrix.repeat = options.repeat;
}

LoadedMatrix load_matrix_file(const MatrixOptions& options, const char* usual_launcher) {
  return {read_text_file(options.file), options.file.string(), fs::absolute(options.file).parent_path(), options,
          usual_launcher};
}

LoadedMatrix load_stored_matrix(const RunFolder& folder, const MatrixOptions& given, const char* usual_launcher) {
  const auto header = folder.read_header();
  const auto text = read_file(folder.matrix_file());
  // A burn-in adds rounds to those that were asked for.
  const bool changes_rounds = given.repeat > header.rounds ||
                              (given.repeat != 0 && given.repeat < header.rounds && header.sweep.duration_s == 0);
  if ((!given.file.empty() && read_text_file(given.file) != text) || (given.host && !header.host_only) ||
      (!given.only.empty() && given.only != header.selection) || changes_rounds) {
    throw InputError("cannot resume {}: the matrix or its options have changed. Leave them out, or start a new run.",
                     folder.path().string());
  }
  return {text,
          folder.matrix_file().string(),
          header.matrix_file.empty() ? fs::current_path() : fs::path(header.matrix_file).parent_path(),
          {.host = header.host_only, .only = header.selection, .repeat = header.rounds},
          usual_launcher};
}

std::string fitted_matrix(Site& site, bool host) {
  Stack& stack = site.prepare_stack("default", {}, !host);
  const Launcher& mpirun = site.prepare_launcher(stack, "mpirun", {});
  return built_in_matrix(site.allocation(), stack.nodes, mpirun.unusable.empty() && mpirun.broken.empty(), host);
}

LoadedMatrix load_matrix(const MatrixOptions& options, Site& site) {
  if (!options.file.empty()) return load_matrix_file(options, site.usual_launcher());
  return {fitted_matrix(site, options.host), "built-in", fs::current_path(), options, site.usual_launcher()};
}

}  // namespace launchmatrix
