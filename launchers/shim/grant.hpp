#pragma once

#include "launchers/shim/protocol.hpp"
#include "results/record/rank.hpp"

namespace launchmatrix {

/// The GPUs that the launcher gave this process, within those that the job holds.
struct Grant {
  std::vector<Gpu> gpus;
  Strings entries;      ///< each GPU's name in a mask, without MPS
  Strings outside_job;  ///< UUIDs that the launcher left visible although they are not the job's
  std::optional<Fault> fault;
};

/// May add the mask of the node's share to `environment`, as `options.whole_share` says.
Grant find_grant(const RankOptions& options, Environment& environment);

}  // namespace launchmatrix
