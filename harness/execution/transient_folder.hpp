#pragma once

#include <sys/types.h>

#include "support/files.hpp"

namespace launchmatrix {

/// A new private folder that goes with this object. If this process is killed, a janitor removes it.
class TransientFolder {
 public:
  /// Its name in `parent` begins with `prefix`.
  TransientFolder(const fs::path& shim, const fs::path& parent, const std::string& prefix);
  TransientFolder(const TransientFolder&) = delete;
  TransientFolder& operator=(const TransientFolder&) = delete;
  ~TransientFolder();

  const fs::path path;

 private:
  void dismiss_janitor() const;

  pid_t janitor_ = 0;
  Fd lifeline_;
};

}  // namespace launchmatrix
