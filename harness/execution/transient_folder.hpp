#pragma once

#include "support/files.hpp"

namespace launchmatrix {

/// A new private folder that goes with this object. If this process is killed, its janitor removes it.
class TransientFolder {
 public:
  /// Its name in `parent` begins with `prefix`. The first one starts `shim` as the janitor.
  TransientFolder(const fs::path& shim, const fs::path& parent, const std::string& prefix);
  TransientFolder(const TransientFolder&) = delete;
  TransientFolder& operator=(const TransientFolder&) = delete;
  ~TransientFolder();

  const fs::path path;
};

}  // namespace launchmatrix
