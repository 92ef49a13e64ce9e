#pragma once

#include <span>
#include <string_view>

namespace launchmatrix {

/// One reason why a launch fails or runs badly.
struct Cause {
  std::string_view id;
  std::string_view explanation;
  std::string_view fix;
};

std::span<const Cause> all_causes();
/// Null for an unknown id.
const Cause* find_cause(std::string_view id);

}  // namespace launchmatrix
