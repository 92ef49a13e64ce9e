#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "harness/check/job_script/job_script.hpp"

namespace launchmatrix {

/// What was understood of a script, what was not, and the traps in it.
std::string describe_script(const JobScript& script);

/// The same as JSON. Its `launches` include the partly known ones, with `checkable` false. What is unknown is null.
nlohmann::json script_json(const JobScript& script);

}  // namespace launchmatrix
