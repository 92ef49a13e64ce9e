#pragma once

#include "support/enum_names.hpp"

namespace launchmatrix {

/// The figure of ranks that worked independently of the launch's others: one GPU's copies, one pair's messages, one
/// node's sums, or what one rank of a site's program printed.
struct Part {
  std::vector<int> ranks;
  double value = 0;   ///< microseconds in a Point, and the metric's own unit in a Metric
  int job = 0;        ///< as in Rank
  std::string label;  ///< what a program itself called the part, such as "GPU 1"
};

enum class Skip { does_not_fit, no_second_gpu };
ENUM_NAMES(Skip, "does not fit in free memory", "no node has ranks on two GPUs")

/// One benchmark at one size. Times are per operation, and a sample is the mean over the ranks that took part.
struct Point {
  std::string benchmark;
  std::size_t bytes = 0;
  double time_us = 0;                  ///< the median sample
  std::array<double, 2> time_us_ci{};  ///< its 95% confidence interval
  double mean_us = 0;
  double tail_us = 0;     ///< the 95th percentile sample
  double slowest_us = 0;  ///< the median of the slowest rank
  int slowest_rank = 0;
  double gb_per_s = 0;      ///< bytes over the median time
  double bus_gb_per_s = 0;  ///< the traffic that this causes: NCCL's busbw, or bytes read plus bytes written
  int samples = 0;
  int iterations = 0;       ///< operations in each sample
  std::string skipped;      ///< why there is no figure
  std::vector<Part> parts;  ///< none for a collective of all ranks

  bool is_skipped_for(Skip reason) const { return skipped == to_string(reason); }
};

using Points = std::vector<Point>;

}  // namespace launchmatrix
