#pragma once

#include <optional>
#include <stdexcept>

namespace launchmatrix {

/// Ends a cell without a result, so that `--resume` runs it again.
struct Interrupted : std::runtime_error {
  enum class Reason { out_of_time, other };

  explicit Interrupted(const std::string& text, Reason why = Reason::other) : std::runtime_error(text), reason(why) {}
  /// The exception to throw when the run's budget or the job's time limit is reached.
  static Interrupted out_of_time() { return Interrupted("out of time", Reason::out_of_time); }

  Reason reason;
};

/// Why work stopped early. Nothing if it did not.
using Stop = std::optional<Interrupted>;

inline bool is_out_of_time(const Stop& stop) { return stop && stop->reason == Interrupted::Reason::out_of_time; }

/// From now on SIGINT, SIGTERM and SIGHUP only make `interrupt_descriptor` readable, for good.
void catch_interrupts();
int interrupt_descriptor();
/// Has the same effect as receiving SIGINT, SIGTERM or SIGHUP.
void interrupt();
/// Throws Interrupted if an interrupt has arrived, or arrives within `seconds`.
void throw_if_interrupted(double seconds = 0);

}  // namespace launchmatrix
