#pragma once

#include "harness/commands/options.hpp"

namespace launchmatrix {

/// What the largest cells of a matrix need.
struct JobNeeds {
  int nodes = 1;
  int cpus_per_node = 4;
  int gpus_per_node = 1;  ///< zero in host memory
  double seconds = 30 * 60;
};

/// `sweep` must have chosen its cells.
JobNeeds needs_of(const LoadedMatrix& loaded, const Sweep& sweep);
/// For the built-in matrix, whose cells are known only in the job.
JobNeeds built_in_needs(const MatrixOptions& options, const Sweep& sweep);

/// The format of the sinfo table that `sized_options` reads.
inline constexpr const char* partition_format = "%P %G %l %f";

/// The sbatch options that fit a job to `needs`, where the user's own `given` options leave that open: whole nodes
/// with all their GPUs, unless the user asks for part of a node. Throws InputError if the partition has no GPU.
Strings sized_options(const JobNeeds& needs, const Strings& given, std::string_view partitions);

/// The value of the last --name=value among `options`; empty for a bare --name.
std::optional<std::string> option_value(const Strings& options, const std::string& name);

}  // namespace launchmatrix
