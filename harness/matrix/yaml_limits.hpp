#pragma once

#include <string>

namespace launchmatrix {

/// Reads through `text` without building it. Throws InputError, with `file` and the line, at the first limit on size,
/// line length, nesting or aliases that it passes, and YAML::Exception where it is not YAML.
void require_yaml_limits(const std::string& text, const std::string& file);

}  // namespace launchmatrix
