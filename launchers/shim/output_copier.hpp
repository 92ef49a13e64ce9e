#pragma once

#include <future>

#include "support/files.hpp"

namespace launchmatrix {

/// Passes what a program writes on to one of this process's own streams, and copies it to a file.
class OutputCopier {
 public:
  /// `descriptor` is standard output or standard error. If it is a terminal, the program gets one too, so that it
  /// buffers its output as it would without the copier.
  OutputCopier(int descriptor, const fs::path& file);

  /// The descriptor to give the program instead of `descriptor`.
  int program_end() const { return program_end_.get(); }
  /// Starts the copying thread. Call only after the program has been spawned.
  void start();
  /// Waits until every process has closed the stream. Returns whether the file has all of it.
  bool finish() { return is_whole_.get(); }

 private:
  int descriptor_;
  Fd file_;
  Fd own_end_;
  Fd program_end_;
  std::future<bool> is_whole_;
};

}  // namespace launchmatrix
