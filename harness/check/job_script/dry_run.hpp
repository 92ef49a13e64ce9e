#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "harness/check/job_script/job_script.hpp"

namespace launchmatrix {

/// Describes a script's launches, unresolved lines and warnings.
std::string describe_script(const JobScript& script);

/// The same as JSON. Its `launches` include the partly known ones, with `checkable` false. What is unknown is null.
nlohmann::json script_json(const JobScript& script);

}  // namespace launchmatrix
