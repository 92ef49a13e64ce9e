#pragma once

#include "results/nightly/night.hpp"
#include "results/run_folder.hpp"

namespace launchmatrix {

struct PastNight {
  std::string run;  ///< its folder's name
  std::string started;
  std::string accepted;  ///< when; empty if it was not
  Setup setup;
};

/// One figure of one suite of one cell on one ground.
struct PastSeries {
  std::string ground;
  std::string name;
  Figure::Kind kind{};
  Observations observations;
};

/// One suite of one cell.
struct PastSuite {
  struct Ending {
    int night = 0;
    std::string cause;  ///< empty for a pass
  };

  /// Null if the figure was never measured on that ground.
  const PastSeries* find(const std::string& ground, const Figure& figure) const;

  std::vector<Ending> endings;
  int ranks = 0;
  std::vector<PastSeries> series;
};

/// The earlier runs of one matrix.
struct History {
  /// Nights must be added from the oldest on.
  void add(Night night, std::string run, std::string accepted);

  /// An empty one if it never ran.
  const PastSuite& suite(const std::string& cell, const std::string& name) const;

  std::vector<PastNight> nights;
  std::map<std::string, std::map<std::string, PastSuite>> cells;  ///< by id and suite
  bool has_compared_night = false;
  Strings unreadable;  ///< why runs were left out
};

/// The runs of `matrix` among `folders`, which `runs_in` orders.
History read_history(const std::vector<RunFolder>& folders, const std::string& matrix);

/// The runs in a folder from the oldest on, up to `before` if that is one of them.
std::vector<RunFolder> runs_in(const fs::path& runs, const fs::path& before = {});

/// What differs: "modules: cuda/12.4 to cuda/13.0". Of a list, only the entries that differ.
std::vector<SetupChange> setup_changes(const Setup& before, const Setup& now);

}  // namespace launchmatrix
