#pragma once

#include "harness/matrix/cells.hpp"
#include "harness/plan/site.hpp"
#include "results/store/run_folder.hpp"

namespace launchmatrix {

/// What `run`, `plan`, `init` and `submit` take to decide the cells.
struct MatrixOptions {
  fs::path file;     ///< empty for the built-in matrix
  std::string text;  ///< of the file, as it was when the command was given
  bool host = false;
  Strings only;
  int repeat = 0;  ///< zero leaves it to the file
  SiteOptions site;
};

/// A matrix and its cells, which point into it.
struct LoadedMatrix {
  LoadedMatrix(std::string source, const std::string& file, fs::path base, const MatrixOptions& options,
               const std::string& default_launcher);
  LoadedMatrix(const LoadedMatrix&) = delete;
  LoadedMatrix& operator=(const LoadedMatrix&) = delete;

  bool uses_gpus() const { return std::ranges::any_of(cells, &Cell::uses_gpus); }

  std::string text;
  fs::path folder;
  std::string launcher;  ///< the default
  Matrix matrix;
  std::vector<Cell> cells;
};

LoadedMatrix load_matrix_file(const MatrixOptions& options, const std::string& default_launcher);
/// The matrix of a stored run, with its original options. Throws InputError if the `given` options differ from those.
LoadedMatrix load_stored_matrix(const RunFolder& folder, const MatrixOptions& given,
                                const std::string& default_launcher);
/// The built-in matrix, fitted to what `site` knows of its nodes so far.
std::string fitted_matrix(Site& site, bool host);
LoadedMatrix load_matrix(const MatrixOptions& options, Site& site);

/// Runs the set-up lines of the stacks that the cells name, and probes their workers and launchers.
void set_up_stacks(Site& site, const LoadedMatrix& loaded);

}  // namespace launchmatrix
