#pragma once

namespace launchmatrix {

/// CMake reads the project's version from this line.
inline constexpr const char* launchmatrix_version = "0.1.0";

}  // namespace launchmatrix
