#pragma once

#include "results/store/acceptance_marks.hpp"
#include "results/verdict/nightly/night.hpp"

namespace launchmatrix {

struct PastNight {
  std::string run;  ///< its folder's name
  std::string started;
  Accepted accepted;
  Setup setup;
  std::string baseline_start;  ///< as in Nightly
};

/// One figure of one suite of one cell under one hardware key.
struct PastSeries {
  HardwareKey hardware;
  std::string name;
  Figure::Kind kind = Figure::Kind::microseconds;
  Observations observations;
};

/// One suite of one cell.
struct PastSuite {
  struct Ending {
    int night = 0;
    std::string cause;  ///< empty for a pass
  };

  /// Null if the figure was never measured under that hardware key.
  const PastSeries* find(const HardwareKey& hardware, const std::string& name, Figure::Kind kind) const;
  /// The hardware key of `entry`, with the model names that its nodes or GPUs had when they were first seen. A new
  /// driver can rename a model.
  HardwareKey known_hardware(const NightResult& entry) const;

  std::vector<Ending> endings;
  int ranks = 0;
  std::vector<PastSeries> series;
  std::map<std::tuple<std::string, Figure::Kind, HardwareKey>, std::size_t, std::less<>> indices;  ///< in `series`
  std::map<std::string, Strings> models_by_machine;
};

/// The earlier runs of one matrix.
struct History {
  /// Nights must be added from the oldest on.
  void add(Night night, std::string run, Accepted accepted = {});

  /// An empty one if it never ran.
  const PastSuite& suite(const std::string& cell, const std::string& name) const;

  /// The night that was accepted last for `part` or, by default, as a whole. Without one, the first.
  int first_night(const CellSuite& part = {}) const;

  std::vector<PastNight> nights;
  std::map<std::string, std::map<std::string, PastSuite>> cells;  ///< by id and suite
  bool has_compared_night = false;
  Strings unreadable;                    ///< why runs were left out
  Strings losses;                        ///< sentences on why the baseline is not all here
  std::map<std::string, Spikes> spikes;  ///< of all figures of each cell
};

/// The runs of `matrix` among `folders`, which `runs_in` orders.
History read_history(const std::vector<RunFolder>& folders, const std::string& matrix);

/// The runs in a folder from the oldest on, up to `before` if that is one of them. Those that cannot be read, or that a
/// purge has emptied, are among them.
std::vector<RunFolder> runs_in(const fs::path& runs, const fs::path& before = {});

/// What differs: "modules: cuda/12.4 to cuda/13.0". Of a list, only the entries that differ.
std::vector<SetupChange> setup_changes(const Setup& before, const Setup& now);

// Detects a lost baseline, which must not look like a first night. A new baseline starts only if the user accepts it.

/// Stands for the start of a baseline of which no run is left. It sorts before every time.
inline constexpr const char* start_of_deleted_runs = "0";

/// Whether all runs have been deleted from `runs`, which the link to the latest one shows.
bool was_emptied(const fs::path& runs);

/// Notes in `history` if the matrix of `own` ran among `folders` under another name, and has not since.
void note_renamed_matrix(const std::vector<RunFolder>& folders, const RunFolder& own, const RunHeader& header,
                         History& history);

/// Sets in `nightly` when its baseline began, and its losses. `started` is tonight's start.
void follow_baseline_start(const History& history, const std::string& started, Nightly& nightly);

}  // namespace launchmatrix
