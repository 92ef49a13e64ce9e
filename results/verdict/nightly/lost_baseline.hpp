#pragma once

// Detects a lost baseline, which must not look like a first night. A new baseline starts only if the user accepts it.

#include "results/verdict/nightly/history.hpp"

namespace launchmatrix {

/// Stands for the start of a baseline of which no run is left. It sorts before every time.
inline constexpr const char* start_of_deleted_runs = "0";

/// Whether all runs have been deleted from `runs`, which the link to the latest one shows.
bool was_emptied(const fs::path& runs);

/// Notes in `history` if the matrix of `own` ran among `folders` under another name, and has not since.
void note_renamed_matrix(const std::vector<RunFolder>& folders, const RunFolder& own, const RunHeader& header,
                         History& history);

/// Sets in `nightly` when its baseline began, and its losses. `started` is tonight's start.
void follow_baseline_start(const History& history, const std::string& started, Nightly& nightly);

}  // namespace launchmatrix
