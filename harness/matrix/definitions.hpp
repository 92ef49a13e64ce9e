#pragma once

#include "harness/matrix/matrix.hpp"
#include "harness/matrix/yaml_field.hpp"

namespace launchmatrix {

/// Reads one of the top-level keys launchers, stack, env, wrapper and launcher_args into `matrix`.
void read_definitions(const Field& field, const fs::path& folder, Matrix& matrix);

SiteProgram read_site_program(const Field& field, const fs::path& folder);

/// The key of `field`. Throws InputError unless it is valid in a cell's id and in file names.
const std::string& checked_name(const Field& field);

}  // namespace launchmatrix
