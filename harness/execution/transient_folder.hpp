#pragma once

#include "support/files.hpp"

namespace launchmatrix {

/// A new private folder that is removed with this object. If the harness is killed, a janitor process removes it.
class TransientFolder {
 public:
  /// Creates the folder in `parent`, with a name that begins with `prefix`. The first call starts `shim` as the
  /// janitor.
  TransientFolder(const fs::path& shim, const fs::path& parent, const std::string& prefix);
  TransientFolder(const TransientFolder&) = delete;
  TransientFolder& operator=(const TransientFolder&) = delete;
  ~TransientFolder();

  const fs::path path;
};

}  // namespace launchmatrix
