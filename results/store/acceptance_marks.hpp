#pragma once

// The files by which `launchmatrix accept` makes a run, or some of its results, a baseline.

#include "results/store/run_folder.hpp"

namespace launchmatrix {

using CellSuite = std::pair<std::string, std::string>;

/// When a run was accepted, as text that sorts by time.
struct Accepted {
  std::string whole;  ///< empty if it never was
  std::map<CellSuite, std::string> parts;

  const std::string& time_for(const CellSuite& part) const;
};

inline constexpr const char* accepted_file = "accepted";
inline constexpr const char* accepted_parts_file = "accepted-parts";

/// Makes the run a baseline from now on: for those `parts`, or for everything if there are none.
void accept_run(const RunFolder& folder, const std::set<CellSuite>& parts);
Accepted read_accepted(const RunFolder& folder);

/// In UTC, as the times of `Accepted` and of a run's start are.
std::string iso_time(std::chrono::system_clock::time_point time);

}  // namespace launchmatrix
