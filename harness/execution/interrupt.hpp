#pragma once

#include <stdexcept>

namespace launchmatrix {

/// Ends a cell without a result, so that `--resume` runs it again.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// From now on SIGINT, SIGTERM and SIGHUP only make `interrupt_descriptor` readable, for good.
void catch_interrupts();
int interrupt_descriptor();
/// Does what those signals do.
void interrupt();
/// Throws Interrupted if one has come, or comes within `seconds`.
void throw_if_interrupted(double seconds = 0);

}  // namespace launchmatrix
