#pragma once

#include "results/record/launch.hpp"
#include "support/files.hpp"

namespace launchmatrix {

inline constexpr const char* mps_pipe_variable = "CUDA_MPS_PIPE_DIRECTORY";
/// HOST=MASK: the shims on that host start with this mask, unless the launcher gives them one.
inline constexpr const char* host_mask_variable = "LAUNCHMATRIX_HOST_MASK";
/// A pipe directory in which no daemon can ever be, so that a site's daemon cannot capture a rank.
inline constexpr const char* no_mps_folder = "/dev/null/no-mps";
/// Without an attempt folder, as in a repeat script, the MPS keeper prints this once its daemons listen.
inline constexpr const char* mps_ready_line = "launchmatrix-shim: MPS is ready";
inline constexpr const char* mps_died_text = "the MPS daemon ended while the cell ran";
/// With an attempt folder, the keeper creates HOST.mps-ready there instead, and HOST.mps-failed if a daemon does not
/// start or ends early.
inline constexpr const char* mps_ready_extension = ".mps-ready";
inline constexpr const char* mps_failed_extension = ".mps-failed";
/// The most that is copied of each of a rank's two output streams.
inline constexpr std::size_t max_output_copy_bytes = std::size_t{64} << 20U;
/// How a shim's own error messages begin.
inline constexpr const char* shim_error_start = "launchmatrix-shim on ";
/// A shim prints this if its node cannot see the attempt's folder.
inline constexpr const char* folder_unseen_text = "cannot see the runs folder";

/// What the shim does for one rank before it starts the program.
struct RankOptions {
  fs::path attempt;  ///< where records go, and where the nodes are described; empty for neither
  fs::path worker;   ///< lists the GPUs if the node's survey does not apply; empty with host memory
  std::string mask = "inherit";
  int gpus_per_task = 0;     ///< a slice for each rank, under launchers that have no flag for it
  bool whole_share = false;  ///< a rank without a mask gets the mask that the node's survey saw
  bool always_ask = false;   ///< never reuse the survey's GPUs, as for a user's own launch line
  Mps mps = Mps::any;
  fs::path mps_folder;
  bool own_nccl_host = false;
  bool copy_output = false;  ///< into the attempt's folder, so that each rank's metrics can be told apart
  Strings variables;         ///< names of the variables to record
  double deadline_s = 0;
};

/// Calls `visit` with each option's name and member. Used both to write and to parse the shim's command line.
void for_each_rank_option(const auto& visit) {
  visit("--attempt", &RankOptions::attempt);
  visit("--worker", &RankOptions::worker);
  visit("--mask", &RankOptions::mask);
  visit("--gpus-per-task", &RankOptions::gpus_per_task);
  visit("--whole-share", &RankOptions::whole_share);
  visit("--always-ask", &RankOptions::always_ask);
  visit("--mps", &RankOptions::mps);
  visit("--mps-folder", &RankOptions::mps_folder);
  visit("--own-nccl-host", &RankOptions::own_nccl_host);
  visit("--copy-output", &RankOptions::copy_output);
  visit("--variables", &RankOptions::variables);
  visit("--deadline", &RankOptions::deadline_s);
}

/// The variables that send all of NCCL's traffic through the network, given a name that no other rank has.
Environment nccl_network_variables(const std::string& rank_name);

/// The shim's arguments for `options` in one of its modes.
Strings rank_arguments(const RankOptions& options, const std::string& mode = "rank");

/// This node's folder for MPS daemons. Nodes may share /tmp.
fs::path node_mps_folder(const RankOptions& options);
/// The pipe directory, in `node_mps_folder`, of the daemon that serves `uuid`.
fs::path mps_pipe_folder(const RankOptions& options, const std::string& uuid);

/// How long a process may take to end on SIGKILL before it counts as unkillable.
inline constexpr double dying_s = 20;
/// The attempt's file HOST.survivor holds the id of an unkillable process.
inline constexpr const char* survivor_extension = ".survivor";
/// The attempt's file HOST.mps exists while the node has an MPS folder.
inline constexpr const char* mps_mark_extension = ".mps";

}  // namespace launchmatrix
