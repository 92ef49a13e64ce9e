#pragma once

#include "results/nightly/night.hpp"
#include "results/run_folder.hpp"

namespace launchmatrix {

/// Keeps a finished run's night beside its cells, so that a year of them reads in a moment.
void store_night(const RunFolder& folder, const Night& night);

/// From that file or, where it is missing, damaged or older than the cells, from the run itself.
/// Nothing if the run is of another `matrix`. Throws InputError.
std::optional<Night> read_night(const RunFolder& folder, const std::string& matrix);

/// Empty if the run cannot be read.
std::string started_at(const RunFolder& folder);

/// Makes the run a baseline from now on.
void accept_run(const RunFolder& folder);
/// When that was done last, as text that sorts by time; empty if never.
std::string accepted_at(const RunFolder& folder);

}  // namespace launchmatrix
