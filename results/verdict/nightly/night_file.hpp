#pragma once

#include "results/store/run_folder.hpp"
#include "results/verdict/nightly/night.hpp"

namespace launchmatrix {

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
