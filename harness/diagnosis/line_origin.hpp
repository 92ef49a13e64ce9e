#pragma once

#include <string_view>

namespace launchmatrix {

/// The host and ranks that a log line names. Either is empty if the line does not name it.
struct LineOrigin {
  std::string_view host;
  std::string_view ranks;  ///< as written: "3" or "0-3,8"
};

/// Reads the labels of srun, mpirun, torchrun, NCCL, UCX, Open MPI and Cray MPICH.
LineOrigin line_origin(std::string_view line);

}  // namespace launchmatrix
