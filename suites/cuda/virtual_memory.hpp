#pragma once

#include "suites/device/device.hpp"

namespace launchmatrix {

// Memory from CUDA's virtual-memory API, shared by POSIX file descriptor, as NCCL and newer MPIs share theirs.

bool has_shareable_descriptors(int ordinal);
SharedBuffer allocate_virtual(int ordinal, std::size_t words);
Buffer open_virtual(int ordinal, const Export& exported);

}  // namespace launchmatrix
