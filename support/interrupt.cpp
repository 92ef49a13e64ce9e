#include "support/interrupt.hpp"

#include <sys/eventfd.h>

#include <csignal>

#include "support/process.hpp"

namespace launchmatrix {

int interrupt_descriptor() {
  static const int descriptor = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  return descriptor;
}

void interrupt() { ::eventfd_write(interrupt_descriptor(), 1); }

void catch_interrupts() {
  interrupt_descriptor();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup a hang-up stays ignored.
    if (::signal(number, [](int) { interrupt(); }) == SIG_IGN && number == SIGHUP) ::signal(number, SIG_IGN);
  }
  ::signal(SIGPIPE, SIG_IGN);
}

void throw_if_interrupted(double seconds) {
  if (wait_readable({interrupt_descriptor()}, seconds_from_now(seconds))) throw Interrupted("interrupted by a signal");
}

}  // namespace launchmatrix
