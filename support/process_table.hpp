#pragma once

#include <sys/types.h>

#include "support/text.hpp"

namespace launchmatrix {

/// Our children that have not been reaped, whose ids therefore cannot have passed to anyone else.
std::vector<pid_t> own_children();

/// A name for a process of this host that no later one with its id will have; empty if it has ended.
std::string process_name(pid_t pid);
/// Whether the process that had this name has still not ended.
bool process_lives(const std::string& name);

}  // namespace launchmatrix
