#pragma once

#include "support/files.hpp"

namespace launchmatrix {

/// A private folder that is removed with all that it holds.
struct ScratchFolder {
  ScratchFolder() { make_private_folder(path); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  const fs::path path = fs::temp_directory_path() / ("launchmatrix-test-" + random_token());
};

}  // namespace launchmatrix
