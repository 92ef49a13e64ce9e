#pragma once

#include "results/compare/figures.hpp"
#include "results/record/run.hpp"
#include "results/store/run_folder.hpp"
#include "results/verdict/nightly/hardware_key.hpp"
#include "results/verdict/nightly/series.hpp"

namespace launchmatrix {

struct NightFigure {
  std::string name;  ///< its `Figure::key`
  double value = 0;
  Figure::Kind kind = Figure::Kind::microseconds;
  Observation::Mark mark = Observation::Mark::normal;
};

/// One figure in the launches of one cell that passed.
struct LaunchedFigure {
  Figure figure;  ///< with the median of the planned launches
  std::string key;
  Samples planned_costs;
  Samples retry_costs;
  bool disturbed = false;
};

std::vector<LaunchedFigure> launched_figures(const Rounds& rounds, const std::string& suite,
                                             const Strings& narrower_bands);

/// One suite of one cell that was launched.
struct NightResult {
  std::string cell;
  std::string suite;
  HardwareKey hardware;
  std::string cause;  ///< of its failure; empty for a pass
  int ranks = 0;
  std::vector<NightFigure> figures;
  Strings machines;  ///< the names of its nodes, and the starts of its GPUs' UUIDs
};

/// Versions, modules, variables and nodes, by what a report calls them.
using Setup = std::map<std::string, std::string>;

/// What later nights need of a run. It is a hundredth of the run's size.
struct Night {
  std::string matrix;  ///< runs with the same one share a history
  std::string started;
  bool compared = false;  ///< with a baseline
  Setup setup;
  std::vector<NightResult> entries;
  std::string baseline_start;  ///< as in Nightly
};

std::string matrix_key(const std::string& name, bool host_only);

/// A figure that the run's baseline had measured again is the best of those launches, since a spike is no change.
Night night_of(const Run& run);
/// The same, given the `cells` of `judge_run`.
Night night_of(const Run& run, const std::vector<CellRecord>& cells);

/// Stores a finished run's `Night` beside its cells, as a cache that makes a long history fast to read.
void store_night(const RunFolder& folder, const Night& night);

/// From that file or, where it is missing, damaged or older than the cells, from the run itself.
/// If a purge has left only that file, it is enough. Nothing if the run is of another `matrix`. Throws InputError.
std::optional<Night> read_night(const RunFolder& folder, const std::string& matrix);

struct RunLabel {
  std::string matrix;  ///< its `matrix_key`
  std::string started;
};

/// Empty if the run cannot be read.
RunLabel label_of(const RunFolder& folder);

}  // namespace launchmatrix
