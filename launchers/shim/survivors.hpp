#pragma once

namespace launchmatrix {

/// How long a process may take to end on SIGKILL before it counts as unkillable.
inline constexpr double dying_s = 20;
/// The shim prints this after the name of a node on which one does.
inline constexpr const char* survivor_text = " still has the process ";

}  // namespace launchmatrix
