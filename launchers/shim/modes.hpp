#pragma once

// The modes of launchmatrix-shim. Each returns the process's exit code.

#include "launchers/shim/protocol.hpp"

namespace launchmatrix {

/// Applies the mask and MPS, records what the rank was given, runs `program` as its child, and records how it ended.
int run_rank(const RankOptions& options, const Strings& program);

/// Runs `command` until it ends, or until standard input has data or closes, then ends all its descendants.
/// Writes the command's status, or "unkillable", to descriptor 3.
/// With `grace_s`, first closes the command's standard input and waits that long for it to exit.
int run_watchdog(double grace_s, const Strings& command);

/// Reads one folder name from each message on standard input, and removes the folders at EOF.
int run_janitor();
/// Removes `folders`, retrying for up to a minute.
int remove_folders(std::vector<fs::path> folders);

/// After the launcher has exited, writes the id of any rank of `attempt` on this node that does not end to a file.
int report_survivors(const fs::path& attempt);

/// Keeps private MPS daemons for this node's GPUs in `options.mps_folder` until standard input closes.
int keep_mps(const RankOptions& options);

/// Describes this node in the attempt's folder.
int run_survey(const RankOptions& options, bool gpus);

}  // namespace launchmatrix
