#pragma once

// The jobs of launchmatrix-shim. Each returns the process's exit code.

#include "launchers/shim/protocol.hpp"

namespace launchmatrix {

/// Applies the mask and MPS, records what the rank was given, runs `program` as its child, and records how it ended.
int run_rank(const RankOptions& options, const Strings& program);

/// Runs `command` until it ends or until standard input has a byte or closes, and then ends all that it left.
/// Writes its status, or "unkillable", to descriptor 3.
/// With `grace_s`, the command is first asked to stop by the end of its own input, and has that long.
int run_watchdog(double grace_s, const Strings& command);

/// Once standard input has closed, removes the folders that its messages named, one each.
int run_janitor();
/// Keeps trying for a minute.
int remove_folders(std::vector<fs::path> folders);

/// Names a process of this node's ranks in `attempt` that does not end, after their launcher has.
int report_survivors(const fs::path& attempt);

/// Keeps private MPS daemons for this node's GPUs in `options.mps_folder` until standard input closes.
int keep_mps(const RankOptions& options);

/// Describes this node in the attempt's folder.
int run_survey(const RankOptions& options, bool gpus);

}  // namespace launchmatrix
