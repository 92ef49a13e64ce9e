#pragma once

#include "results/store/run_folder.hpp"

namespace launchmatrix {

struct TrendNight {
  std::string run;      ///< its folder's name
  std::string started;  ///< UTC, ISO 8601
  bool accepted = false;
  Strings changes;  ///< since the night before: "driver: 570.1 to 580.2"
};

/// One figure of one cell, night by night.
struct Trend {
  std::string cell;
  std::string suite;
  std::string name;      ///< "latency-intra 8B..8KiB", or a metric's
  std::string hardware;  ///< its hardware key, in words; a cell has one trend for each key
  std::string unit;      ///< "µs", or empty for a metric
  bool higher_is_better = false;
  std::vector<float> values;        ///< one for each night; NaN where it was not measured
  std::vector<std::size_t> slower;  ///< the nights on which it was found slower than its baseline
};

struct Trends {
  std::vector<TrendNight> nights;  ///< oldest first
  std::vector<Trend> series;       ///< those of one cell are adjacent
};

/// The runs of the same matrix name beside `folder`, up to and including it. Empty if it is the first run there.
Trends read_trends(const RunFolder& folder);

}  // namespace launchmatrix
