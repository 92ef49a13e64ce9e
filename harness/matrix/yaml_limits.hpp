#pragma once

#include <string>

namespace launchmatrix {

/// Parses `text` without building its nodes. Throws InputError, with `file` and the line, if it exceeds a limit on
/// size, line length, nesting or aliases. Throws YAML::Exception if it is not YAML.
void require_yaml_limits(const std::string& text, const std::string& file);

}  // namespace launchmatrix
