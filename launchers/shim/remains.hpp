#pragma once

// What the shim and the harness agree on about things that outlast a launch.

namespace launchmatrix {

/// How long a process may take to end on SIGKILL before it counts as unkillable.
inline constexpr double dying_s = 20;
/// If one does, the attempt gets a file of the node's name with this extension, which holds the process's id.
inline constexpr const char* survivor_extension = ".survivor";
/// While a node has an MPS folder, the attempt has a file of the node's name with this extension.
inline constexpr const char* mps_mark_extension = ".mps";

}  // namespace launchmatrix
