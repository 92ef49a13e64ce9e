#pragma once

#include "support/enum_names.hpp"

namespace launchmatrix {

/// How one suite of one cell, or one of its figures, stands against the baseline.
struct Change {
  /// Ordered from the most severe to the least.
  enum class Kind {
    newly_fails,
    slower,
    intermittent,  ///< slow in some launches, and more often than chance explains
    missing,
    no_baseline,  ///< it ran before, and no night is fit to be its baseline
    suspect,      ///< slower, and not measured often enough to tell
    still_fails,
    spike,    ///< slower at first, and not when measured again
    differs,  ///< from one run, by less than would be an alarm while its noise is unknown
    fixed,
    faster,
    not_compared,  ///< new
    not_covered,
    same,
  };

  Kind kind = Kind::same;
  std::string cell;
  std::string suite;
  std::string figure;  ///< empty for the whole suite
  std::string detail;
  double time_ratio = 0;  ///< of a figure: above 1 is worse
  bool shared_node = false;
  std::string cause;          ///< of a failure
  bool wants_launch = false;  ///< another launch tonight would tell more

  bool is_alarm() const { return kind == Kind::slower || kind == Kind::intermittent; }
};

ENUM_NAMES(Change::Kind, "newly fails", "slower", "often slower", "missing", "no baseline", "suspect", "still fails",
           "slow once", "differs", "fixed", "faster", "not compared", "not covered", "same")

struct SetupChange {
  std::string what;
  std::string before;
  std::string now;
  std::string last_before;  ///< the last run that had it as before

  std::string text() const {
    return what + ": " + (before.empty() ? now + " is new" : now.empty() ? before + " is gone" : before + " to " + now);
  }
};

/// A run against its baseline. It is stored with the run, whose report then needs no other.
struct Nightly {
  std::string baseline;  ///< "history" or a run's folder; empty without one
  bool compared = false;
  int nights = 0;  ///< the earlier runs that were read
  std::string accepted;
  int figures = 0;        ///< those that were compared
  int assumed_noise = 0;  ///< of those, the ones with too few nights to know it
  std::vector<Change> changes;
  std::vector<SetupChange> setup_changes;
  Strings unreadable;
  /// When the run began that the baseline starts with. Later nights inherit it, and so notice if that run is gone.
  std::string baseline_start;
  Strings losses;          ///< sentences on why the baseline is not all there
  Strings narrower_bands;  ///< figures of the baseline that were computed from a part of tonight's sizes
  int uncompared = 0;      ///< the figures that were not compared
};

}  // namespace launchmatrix
