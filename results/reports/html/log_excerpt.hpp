#pragma once

#include "results/record/finding.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// The lines of `log` around the first that one of `findings` quotes, and its last lines: more of them after an error.
std::string log_excerpt(std::string_view log, const Findings& findings);

/// The same for the file `name` in `folder`, or a line that says why not. It reads no file outside the folder.
std::string read_log_excerpt(const fs::path& folder, const std::string& name, const Findings& findings);

}  // namespace launchmatrix
